-- One row per sampled post of a window, with the topic's verdict where it has one.
with sampled as (
    select source, post_id as id, weight
    from samples
    where run = $sample_run and window_start = $window_start
),

judged as (
    select source, post_id as id, on_topic, score
    from verdicts
    where run = $sample_run and topic = $topic and window_start = $window_start
),

nearby as (
    select source, id, created_at, text, lang, tags
    from posts
    where created_at between $since and $until
)

select source, id, created_at, text, lang, tags, weight, on_topic, score
from sampled
join nearby using (source, id)
left join judged using (source, id)
order by created_at, source, id
