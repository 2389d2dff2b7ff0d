-- The time lost to each cause of outage, and how much of it was refilled.
with lengths as (
    select run, source, cause, refilled, gap_end, epoch(gap_end - gap_start) / 60 as length from gaps
)

select
    run,
    source,
    cause,
    count(*) as gaps,
    round(sum(length), 1) as minutes,
    round(coalesce(sum(length) filter (not refilled), 0), 1) as minutes_not_refilled,
    max(gap_end) as last_at
from lengths
group by run, source, cause
order by run, minutes desc, source, cause
