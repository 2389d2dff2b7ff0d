-- One row per post tracked for a topic in a window.
with tracked as (
    select source, post_id as id, keywords, chance, on_topic, score
    from matches
    where run = $run and topic = $topic and window_start = $window_start
),

nearby as (
    select source, id, created_at, text, lang, tags
    from posts
    where created_at between $since and $until
)

select source, id, created_at, text, lang, tags, keywords, chance, on_topic, score
from tracked
join nearby using (source, id)
order by created_at, source, id
