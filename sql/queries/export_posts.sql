-- One row per exported post, with its event. `day_posts` is that query's result, and `timeless`
-- holds the keys of the posts with no time that belong too.
with chosen as (
    from day_posts
    union all by name
    (from posts semi join timeless using (source, id) where created_at is null)
),

placed as (
    select source, post_id as id, day, event, label as event_label, story
    from event_posts
    join events using (run, topic, day, event)
    where run = $run and topic = $topic and day between $first_day and $last_day
    -- Days can overlap after the time zone is changed.
    qualify row_number() over (partition by source, post_id order by day, event) = 1
)

select
    id, source, created_at, text, lang, tags, author, url, reply_to, quote_of, repost_of,
    chance, sample_weight, event, event_label, story
from chosen
left join placed using (source, id)
where ($event::integer is null or event = $event) and ($story::text is null or story = $story)
order by created_at, source, length(id), id
