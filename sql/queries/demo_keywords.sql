-- One row for every sixth hour of a run's topic: its best keywords and what they caught.
with best as (
    select window_start, list(keyword order by actual_on_topic desc, rank)[:5] as top_keywords
    from keywords
    where run = $run and topic = $topic
    group by window_start
)

select window_start as hour, tracked, on_topic, format('{:.0f}%', 100 * recall) as recall, top_keywords
from windows
join best using (window_start)
where run = $run and topic = $topic and hour(window_start) % 6 = 3
order by window_start
