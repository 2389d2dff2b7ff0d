-- Each topic's 50 most copied texts, links and reposts aside: a sign of campaigns and bots.
select
    run,
    topic,
    count(*) as copies,
    count(distinct author) as authors,
    min(created_at) as first_at,
    max(created_at) as last_at,
    trim(regexp_replace(text, '\s*https?://\S+', '', 'g')) as wording
from topic_posts
where repost_of is null and not starts_with(text, 'RT @') and wording <> ''
group by run, topic, wording
having copies > 1
qualify row_number() over (partition by run, topic order by copies desc, wording) <= 50
order by run, topic, copies desc, wording
