-- The hashtags whose share of a topic's posts grew most in its last 24 hours, against the week before.
with latest as (
    select run, topic, max(created_at) as last_at from topic_posts group by run, topic
),

recent as (
    select run, topic, tags, created_at > last_at - interval 1 day as is_new
    from topic_posts
    join latest using (run, topic)
    where created_at > last_at - interval 8 days
),

totals as (
    select run, topic, count(*) filter (is_new) as all_new, count(*) filter (not is_new) as all_old
    from recent
    group by run, topic
),

counts as (
    select run, topic, tag, count(*) filter (is_new) as posts, count(*) filter (not is_new) as posts_before
    from (select run, topic, unnest(tags) as tag, is_new from recent)
    group by run, topic, tag
)

select
    run,
    topic,
    tag,
    posts,
    posts_before,
    -- One post is added to the week, so that a tag that is new has a finite growth.
    round((posts / all_new) / ((posts_before + 1) / all_old), 1) as growth
from counts
join totals using (run, topic)
where posts >= 3 and all_old > 0 and growth > 1
qualify row_number() over (partition by run, topic order by growth desc, tag) <= 30
order by run, topic, growth desc, tag
