-- Writes `judged` onto the matches of one window.
update matches
set on_topic = judged.on_topic, score = judged.score, topic_version = judged.topic_version
from judged
where matches.run = $run and matches.topic = $topic and matches.window_start = $window_start
    and matches.source = judged.source and matches.post_id = judged.id
