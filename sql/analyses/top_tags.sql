-- Each topic's 50 commonest hashtags, with the authors and UTC days behind them.
with uses as (
    select run, topic, unnest(tags) as tag, author, created_at::date as day from topic_posts
)

select run, topic, tag, count(*) as posts, count(distinct author) as authors, count(distinct day) as days
from uses
group by run, topic, tag
qualify row_number() over (partition by run, topic order by posts desc, tag) <= 50
order by run, topic, posts desc, tag
