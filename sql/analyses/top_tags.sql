-- Each topic's 50 commonest hashtags, with the authors and UTC days behind them.
with uses as (
    select run, topic, unnest(tags) as tag, author, created_at from topic_posts where len(tags) > 0
),

commonest as (
    select run, topic, tag, count(*) as posts
    from uses
    group by run, topic, tag
    qualify row_number() over (partition by run, topic order by posts desc, tag) <= 50
)

select
    run, topic, tag, posts,
    count(distinct author) as authors,
    count(distinct epoch_us(created_at) // 86400000000) as days
from uses
join commonest using (run, topic, tag)
group by run, topic, tag, posts
order by run, topic, posts desc, tag
