-- The keywords that came in and went out in each window, against the window before.
with sets as (
    select run, topic, window_start, list(keyword order by rank) as tracked
    from keywords
    group by run, topic, window_start
),

steps as (
    select
        run,
        topic,
        window_start,
        coalesce(tracked, []) as current,
        lag(current, 1, []) over (partition by run, topic order by window_start) as before
    from selections
    left join sets using (run, topic, window_start)
)

select
    run,
    topic,
    window_start,
    list_filter(current, lambda keyword: keyword not in before) as added,
    list_filter(before, lambda keyword: keyword not in current) as dropped
from steps
where len(added) + len(dropped) > 0
order by run, topic, window_start
