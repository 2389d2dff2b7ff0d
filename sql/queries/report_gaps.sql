-- One row per outage of a run, cut to the span from $since up to $until.
select
    source, cause, missed, refilled,
    greatest(gap_start, $since) as gap_start,
    least(gap_end, $until) as gap_end
from gaps
where run = $run and gap_start < $until and (gap_end > $since or gap_start >= $since)
order by gap_start, gap_end, source
