-- One row per span from $since up to $until in which posts were missed and no sample tells how many:
-- an outage that was not refilled, or a window with keywords and no sample.
select gap_start as since, gap_end as until, true as is_gap
from gaps
where run = $run and not refilled and gap_end >= $since and gap_start < $until
union all
select window_start, window_end, false
from windows
where run = $run and $topic in ('all', topic) and window_end > $since and window_start < $until
    and sampled = 0 and keywords > 0
