-- Each topic's 50 largest stories: when they ran, their peak, and their label on that day.
select
    run,
    topic,
    story,
    first(label order by size desc, day) as label,
    sum(size)::bigint as posts,
    count(*) as days,
    min(day) as first_day,
    first(day order by size desc, day) as peak_day,
    max(day) as last_day
from stories
where event is not null
group by run, topic, story
qualify row_number() over (partition by run, topic order by posts desc, story) <= 50
order by run, topic, posts desc, story
