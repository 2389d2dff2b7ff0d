-- One row per audited version of a topic and verdict, newest first.
select
    topic_version,
    accepted,
    avg(stratum_size) as size,
    count(*) as audited,
    count(*) filter (on_topic) as on_topic
from labels
where topic = $topic and is_audit and on_topic is not null
group by topic_version, accepted
order by topic_version desc, accepted
