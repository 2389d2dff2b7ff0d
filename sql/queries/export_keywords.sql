-- One row per topic, window that overlaps the export, and keyword, as it is published.
select
    topic, window_start, keyword, rank, expected_posts, expected_on_topic, actual_posts,
    actual_on_topic
from keywords
semi join (from selections where window_end > $since) using (run, topic, window_start)
where run = $run and $topic in (topic, 'all') and window_start < $until
order by topic, window_start, rank
