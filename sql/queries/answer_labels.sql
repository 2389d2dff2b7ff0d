-- Writes `answers` onto the posts that a topic asked about. A null answer is a skip.
update labels
set on_topic = answers.on_topic, answered_at = now()
from answers
where labels.topic = $topic and labels.source = answers.source and labels.post_id = answers.post_id
