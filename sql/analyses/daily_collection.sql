-- Each topic's tracked, on-topic and missed posts by the UTC day on which their window began.
select
    run,
    topic,
    window_start::date as day,
    count(*) as windows,
    sum(tracked)::bigint as tracked,
    sum(on_topic)::bigint as on_topic,
    round(sum(on_topic) / nullif(sum(tracked), 0), 3) as share_on_topic,
    round(sum(estimated_missed)) as estimated_missed,
    -- Pacing seldom spends the very last of a budget. The report counts them the same way.
    count(*) filter (tracked >= 0.95 * budget) as windows_at_budget
from windows
group by run, topic, day
order by run, topic, day
