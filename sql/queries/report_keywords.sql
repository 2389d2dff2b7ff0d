-- One row per topic and each of the $most keywords that brought it the most on-topic posts in the
-- windows of the frame `shown`.
with tracked as (
    select topic, keyword, window_start, actual_posts, actual_on_topic, expected_on_topic
    from keywords
    semi join shown using (topic, window_start)
    where run = $run and window_start >= $since and window_start < $until
),

best as (
    select
        topic,
        keyword,
        count(*) as windows,
        coalesce(sum(actual_posts), 0)::bigint as posts,
        coalesce(sum(actual_on_topic), 0)::bigint as on_topic,
        count(*) over (partition by topic) as out_of
    from tracked
    group by topic, keyword
    qualify row_number() over (partition by topic order by on_topic desc, keyword) <= $most
)

select
    topic, keyword, windows, posts, on_topic, out_of,
    list({window_start: window_start, on_topic: coalesce(actual_on_topic, 0)}) as history
from best
join tracked using (topic, keyword)
group by topic, keyword, windows, posts, on_topic, out_of
order by topic, on_topic desc, keyword
