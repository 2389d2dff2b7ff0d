-- Each topic's 50 busiest authors, their share of its posts with an author, and how much they repeat.
select
    run,
    topic,
    source,
    author,
    count(*) as posts,
    round(posts / sum(posts) over (partition by run, topic), 3) as share,
    count(distinct text) as distinct_texts,
    count(repost_of) as reposts
from topic_posts
where author is not null
group by run, topic, source, author
qualify row_number() over (partition by run, topic order by posts desc, source, author) <= 50
order by run, topic, posts desc, source, author
