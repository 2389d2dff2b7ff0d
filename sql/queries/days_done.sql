-- One row per topic and listed live day: its counts and its top event.
select day, topic, posts, tagged, events, top.label as top_event, days.note
from days
left join (select run, topic, day, label from events where rank = 1) as top using (run, topic, day)
where run = 'live' and day in $days
order by day, topic
