-- One row per topic, window that overlaps the export, and keyword, as it is published.
select
    topic, window_start, keyword, rank,
    -- Keywords that come from a topic's examples have no forecast.
    nullif(expected_posts, 0) as expected_posts,
    if(expected_posts = 0, null, expected_on_topic) as expected_on_topic,
    actual_posts, actual_on_topic
from keywords
semi join (from selections where window_end > $since) using (run, topic, window_start)
where run = $run and $topic in (topic, 'all') and window_start < $until
order by topic, window_start, rank
