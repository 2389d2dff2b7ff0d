-- One row per topic and day whose events were sought.
select topic, day, method, posts, placed, events, incomplete, note
from days
where run = $run and day between $first_day and $last_day
order by topic, day
