-- One row per outage that overlaps the export, as it is published.
select source, gap_start, gap_end, cause, missed, refilled
from gaps
where run = $run and gap_end > $since and gap_start < $until
order by gap_start, source
