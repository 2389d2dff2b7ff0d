-- One row per event in the frame `shown` (topic, day, event) and ordered pair of its $most
-- commonest tags: how many of its posts hold both. A tag paired with itself gives its own count.
with combinations as (
    select topic, day, event, list_distinct(tags) as tags, count(*) as posts
    from event_posts
    semi join shown using (topic, day, event)
    join posts on posts.source = event_posts.source and posts.id = event_posts.post_id
    where run = $run and day between $first_day and $last_day and len(tags) > 0
        and posts.created_at >= $since and posts.created_at < $until
    group by topic, day, event, posts.tags
),

members as materialized (
    select topic, day, event, posts, tagset, unnest(tags) as tag
    from (select *, row_number() over () as tagset from combinations)
),

commonest as (
    select topic, day, event, tag
    from members
    group by topic, day, event, tag
    having sum(posts) > 1
    qualify row_number() over (partition by topic, day, event order by sum(posts) desc, tag) <= $most
),

kept as materialized (
    from members semi join commonest using (topic, day, event, tag)
)

select kept.topic, kept.day, kept.event, kept.tag, beside.tag as other, sum(kept.posts)::bigint as posts
from kept
join kept as beside using (tagset)
group by kept.topic, kept.day, kept.event, kept.tag, other
order by kept.topic, kept.day, kept.event, posts desc, kept.tag, other
