-- Each topic's 50 pairs of hashtags that are most often used together.
with firsts as (
    select run, topic, tags, unnest(tags) as tag from topic_posts where len(tags) > 1
),

pairs as (
    select run, topic, tag, unnest(tags) as other from firsts
)

select run, topic, tag, other, count(*) as posts
from pairs
where tag < other
group by run, topic, tag, other
qualify row_number() over (partition by run, topic order by posts desc, tag, other) <= 50
order by run, topic, posts desc, tag, other
