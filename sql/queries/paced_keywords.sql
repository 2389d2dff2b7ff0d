-- One row per keyword and window from $since up to $until in which the budget left matches out.
with paced as (
    select distinct topic, window_start
    from matches
    where run = $run and $topic in ('all', topic) and chance < 1
        and created_at >= $since and created_at < $until
)

select distinct keyword, window_start, window_end
from paced
join windows using (topic, window_start)
join keywords using (run, topic, window_start)
where run = $run
