-- One row per post of a run and topic from $since up to $until. The topic `all` takes every post
-- that the run holds; the live run also holds the imported ones.
with sample_runs as (
    select $run as run union select sample_run from runs where run = $run
),

tracked as (
    select source, post_id as id, max(chance) as chance
    from matches
    where run = $run and created_at >= $since and created_at < $until
        and ($topic = 'all' or (topic = $topic and on_topic))
    group by source, post_id
),

sampled as (
    select source, post_id as id, max(weight) as sample_weight
    from samples
    where run in (from sample_runs) and created_at >= $since and created_at < $until
    group by source, post_id
),

accepted as (
    select source, post_id as id
    from verdicts
    where (run in (from sample_runs) or ($run = 'live' and run = 'imported'))
        and topic = $topic and on_topic and created_at >= $since and created_at < $until
)

select posts.*, tracked.chance, sampled.sample_weight
from posts
left join tracked using (source, id)
left join sampled using (source, id)
where posts.created_at >= $since and posts.created_at < $until
    and (
        tracked.chance is not null
        or ($topic = 'all' and (sampled.sample_weight is not null or ($run = 'live' and is_imported)))
        or (posts.source, posts.id) in (select (source, id) from accepted)
    )
