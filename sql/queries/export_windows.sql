-- One row per topic and window that overlaps the export, as it is published.
select
    topic, window_start, window_end, keywords, budget, tracked, on_topic, sampled,
    sampled_on_topic, recall, recall_low, recall_high, lost_to_keywords, lost_to_budget,
    lost_to_outages, estimated_missed, topic_version, note
from windows
where run = $run and $topic in (topic, 'all') and window_end > $since and window_start < $until
order by topic, window_start
