-- Give each event of a run and topic its story and rank from the frame `linked`, where they differ.
update events
set story = linked.story, status = linked.status, usual = linked.usual, rank = linked.rank
from linked
where events.run = $run and events.topic = $topic
    and events.day = linked.day and events.event = linked.event
    and (events.story, events.status, events.usual, events.rank)
        is distinct from (linked.story, linked.status, linked.usual, linked.rank)
