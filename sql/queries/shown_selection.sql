-- One row: the latest selection up to $at, and the window of the one that it replaced. Without
-- $run, the live run comes first and then the latest replay, of those that tracked the topic.
with chosen as (
    select run, topic, window_start, window_end, method, max_keywords, budget, chosen_for
    from selections
    left join runs using (run)
    where topic = $topic and run = coalesce($run, run)
        and window_start <= coalesce($at::timestamptz, window_start)
    order by run = 'live' desc, number desc, window_start desc
    limit 1
)

select
    *,
    (
        select max(window_start)
        from selections as earlier
        where (earlier.run, earlier.topic) = (chosen.run, chosen.topic)
            and earlier.window_start < chosen.chosen_for
    ) as replaced
from chosen
