-- One row per topic and scored window of a run that ended after $since, latest first.
with chosen as (
    select topic, window_start, list(keyword order by rank)[:10] as top_keywords
    from keywords
    where run = $run and window_start in (select window_start from windows where window_end > $since)
    group by topic, window_start
)

select
    topic, window_start, sampled, tracked, on_topic, recall, recall_low, recall_high, true_recall,
    coalesce(top_keywords, []) as top_keywords, note
from windows
left join chosen using (topic, window_start)
where run = $run and window_end > $since and topic in $topics
order by window_start desc, topic
