-- Each topic's 50 busiest authors, their share of its posts with an author, and how much they repeat.
with counts as (
    select run, topic, source, author, count(*) as posts
    from topic_posts
    where author is not null
    group by run, topic, source, author
),

totals as (
    select run, topic, sum(posts) as all_posts, max(posts, 50)[-1] as fewest
    from counts
    group by run, topic
),

busiest as (
    select run, topic, source, author, posts, round(posts / all_posts, 3) as share
    from counts
    join totals using (run, topic)
    where posts >= fewest
    qualify row_number() over (partition by run, topic order by posts desc, source, author) <= 50
)

select
    run, topic, source, author, posts, share,
    count(distinct text) as distinct_texts,
    count(repost_of) as reposts
from topic_posts
join busiest using (run, topic, source, author)
group by run, topic, source, author, posts, share
order by run, topic, posts desc, source, author
