-- At most one row: the topic's latest selection up to this window.
select window_start, chosen_for, detail, rules
from selections
where run = $run and topic = $topic and window_start <= $window_start
order by window_start desc
limit 1
