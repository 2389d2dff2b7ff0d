-- One row per event of the export, as it is published.
select day, event, label, size, volume, at_least, story, status
from events
where run = $run and topic = $topic and day between $first_day and $last_day
    and ($event::integer is null or event = $event) and ($story::text is null or story = $story)
order by day, event
