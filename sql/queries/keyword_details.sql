-- One row per keyword of a window: its yield so far, its share of the cost, and example posts.
with tracked as (
    select
        unnest(keywords) as keyword, len(keywords) as sharers, source, post_id as id, window_start,
        on_topic, created_at
    from matches
    where run = $run and topic = $topic and window_start between $examples_since and $window_start
),

yields as (
    select
        keyword,
        count(*) as posts,
        count(*) filter (on_topic) as on_topic,
        round(sum(1 / sharers), 2) as cost_posts
    from tracked
    where window_start = $window_start
    group by keyword
),

picks as (
    select
        keyword, source, id, created_at as matched_at,
        row_number() over (
            partition by keyword order by on_topic desc nulls last, created_at desc, id
        ) as place
    from tracked
    qualify place <= 10
),

texts as (
    select keyword, text, min(place) as place
    from picks
    join posts using (source, id)
    where created_at between $examples_since - interval 1 hour and $until
        and created_at >= (select min(matched_at) from picks) - interval 1 hour
    group by keyword, text
),

shown as (
    select keyword, list(text order by place)[:3] as examples from texts group by keyword
)

select
    keyword,
    -- Until the stream has been seen, nothing is expected of any keyword.
    if(max(expected_posts) over () > 0, round(expected_posts, 1), null) as expected_posts,
    if(max(expected_posts) over () > 0, round(expected_on_topic, 1), null) as expected_on_topic,
    coalesce(actual_posts, yields.posts, 0) as actual_posts,
    coalesce(actual_on_topic, yields.on_topic, 0) as actual_on_topic,
    coalesce(cost_posts, 0) as cost_posts,
    coalesce(examples, []) as examples
from keywords
left join yields using (keyword)
left join shown using (keyword)
where run = $run and topic = $topic and window_start = $window_start
order by rank
