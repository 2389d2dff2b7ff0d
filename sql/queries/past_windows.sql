-- One row per scored window that selection may learn from, latest first: those of the same length
-- that ended by the time this one starts.
with latest as (
    select window_start, evidence, sampled + tracked as posts
    from windows
    where run = $run and topic = $topic and window_end <= $window_start
        and epoch(window_end) - epoch(window_start) = $seconds
    order by window_start desc
    limit $memory
)

select window_start, evidence
from latest
qualify sum(posts) over (order by window_start desc) - posts < $memory_posts
order by window_start desc
