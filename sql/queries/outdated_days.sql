-- One row per day from $since up to $until on which a run holds posts that this version of the
-- topic may not have judged.
with times as (
    select created_at from matches
    where run = $run and topic = $topic and topic_version is distinct from $version
    union all
    select created_at from verdicts
    where run = $sample_run and topic = $topic and topic_version is distinct from $version
    union all
    select created_at from posts where is_imported and $run = 'live'
)

select distinct date_trunc('day', created_at) as day
from times
where created_at >= $since and created_at < $until
order by day
