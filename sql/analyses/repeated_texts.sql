-- Each topic's 50 most copied texts, links and reposts aside: a sign of campaigns and bots.
with worded as (
    select
        run, topic, source, id, author, created_at,
        hash(if('://' in text, trim(regexp_replace(text, '\s*https?://\S+', '', 'g')), text)) as wording
    from topic_posts
    where repost_of is null and not starts_with(text, 'RT @')
),

-- Most texts stand alone, and counting is much quicker on one number than on three columns.
repeated as (
    select wording from worded group by wording having count(*) > 1 and wording <> hash('')
),

commonest as (
    select run, topic, wording, count(*) as copies
    from worded
    semi join repeated using (wording)
    group by run, topic, wording
    having copies > 1
    qualify row_number() over (partition by run, topic order by copies desc, wording) <= 50
),

spread as (
    select
        run, topic, copies,
        count(distinct author) as authors,
        min(created_at) as first_at,
        max(created_at) as last_at,
        first(source order by created_at, source, id) as source,
        first(id order by created_at, source, id) as id
    from worded
    join commonest using (run, topic, wording)
    group by run, topic, wording, copies
)

select run, topic, copies, authors, first_at, last_at, text as first_text
from spread
join posts using (source, id)
order by run, topic, copies desc, first_text
