-- One row per live topic and collected window that has no score, or has gained posts since.
with tracked as (
    select topic, window_start, count(*) as posts from matches
    where run = 'live' and window_start >= $late_since
    group by topic, window_start
),

sampled as (
    select window_start, count(*) as posts from samples
    where run = 'live' and window_start >= $late_since
    group by window_start
)

select topic, window_start, selections.window_end
from selections
left join windows using (run, topic, window_start)
left join tracked using (topic, window_start)
left join sampled using (window_start)
where run = 'live' and selections.window_end <= $collected_until
    and (windows.tracked is null or tracked.posts > windows.tracked or sampled.posts > windows.sampled)
order by window_start, topic
