-- One row per topic, listed day and top event; a day with no event has one row, with its note.
select days.day, days.topic, rank, label, size, status, words, days.incomplete, days.note
from days
left join (from events where rank <= $top) as events using (run, topic, day)
where run = $run and days.day in $days and days.topic in $topics
order by days.day desc, days.topic = 'all', days.topic, rank
