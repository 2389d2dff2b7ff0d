-- What each keyword cost and caught, and the on-topic posts that no other keyword would have.
with totals as (
    select
        run,
        topic,
        keyword,
        count(*) as windows,
        sum(actual_posts)::bigint as posts,
        sum(actual_on_topic)::bigint as on_topic
    from keywords
    where actual_posts is not null
    group by run, topic, keyword
),

alone as (
    select run, topic, keywords[1] as keyword, count(*) as caught_alone
    from matches
    where on_topic and len(keywords) = 1
    group by run, topic, keyword
)

select
    run,
    topic,
    keyword,
    windows,
    posts,
    on_topic,
    round(on_topic / nullif(posts, 0), 3) as share_on_topic,
    coalesce(caught_alone, 0) as caught_alone
from totals
left join alone using (run, topic, keyword)
order by run, topic, on_topic desc, keyword
