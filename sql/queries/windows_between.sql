-- One row per window of a run and topic that overlaps the span, in order.
select window_start, window_end from windows
where run = $run and topic = $topic and window_end > $since and window_start < $until
order by window_start
