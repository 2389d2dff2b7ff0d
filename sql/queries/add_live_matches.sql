-- Appends the tracked posts of `arrived` that the live run does not hold yet for their topic.
insert into matches by name
select
    'live' as run, topic, window_start, source, id as post_id, created_at, keywords, chance,
    on_topic, score, topic_version
from arrived
anti join (
    select topic, source, post_id as id
    from matches
    where run = 'live' and created_at between $since and $until
) as stored using (topic, source, id)
order by created_at, source, id, topic
