-- One row per selection that chose a keyword in `olds`.
select rowid, detail
from selections
semi join (from keywords semi join olds on keyword = old) using (run, topic, window_start)
