-- One row per topic and window that starts from $since up to $until, or that outlasts that span.
select windows.*, selections.method, selections.max_keywords
from windows
left join selections using (run, topic, window_start)
where run = $run and window_start < $until
    and (window_start >= $since or windows.window_end >= $until)
order by topic, window_start
