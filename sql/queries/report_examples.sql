-- One row per example post of each event in the frame `shown` (topic, day, event).
select topic, day, event, text, url, lang, posts.created_at
from event_posts
semi join shown using (topic, day, event)
join posts on posts.source = event_posts.source and posts.id = event_posts.post_id
where run = $run and day between $first_day and $last_day and example is not null
    and posts.created_at >= $since and posts.created_at < $until
order by topic, day, event, example
