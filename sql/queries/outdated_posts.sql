-- One row per tracked or sampled post from $since up to $until that another version of the topic
-- judged.
with outdated as (
    select source, post_id as id from matches
    where run = $run and topic = $topic and topic_version is distinct from $version
        and created_at >= $since and created_at < $until
    union
    select source, post_id from verdicts
    where run = $sample_run and topic = $topic and topic_version is distinct from $version
        and created_at >= $since and created_at < $until
)

-- A platform's hosts may stamp one post with slightly different times.
select source, id, text
from outdated
join posts using (source, id)
where created_at between $since - interval 2 days and $until + interval 2 days
