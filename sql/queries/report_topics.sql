-- One row per topic: its latest version, and the time that its windows in a run span.
with tracked as (
    select topic, min(window_start) as tracked_from, max(window_end) as tracked_until
    from windows
    where run = $run
    group by topic
),

latest as (
    select
        topic, kind, quality, status, version,
        min(created_at) over (partition by topic) as added_at
    from topics
    qualify version = max(version) over (partition by topic)
)

select
    topic, kind, status, version, added_at, tracked_from, tracked_until,
    (quality ->> 'precision')::double as precision,
    (quality ->> 'recall')::double as recall,
    kind in ('words', 'describe') and (quality ->> 'background') is null as only_matches
from latest
full join tracked using (topic)
order by topic
