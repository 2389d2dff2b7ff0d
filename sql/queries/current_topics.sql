-- One row per topic that has not been removed: its latest version, without the classifier.
select topic, version, created_at, status, kind, definition, quality, fingerprint
from topics
where status <> 'removed'
qualify version = max(version) over (partition by topic)
order by topic
