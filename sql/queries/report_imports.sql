-- One row per topic and $step of time with imported posts, from $since up to $until.
with imported as (
    select 'all' as topic, created_at
    from posts
    where $run = 'live' and is_imported and created_at >= $since and created_at < $until
    union all
    select topic, created_at
    from verdicts
    where $run = 'live' and run = 'imported' and on_topic
        and created_at >= $since and created_at < $until
)

select
    topic,
    time_bucket($step::interval, created_at, $since::timestamptz) as window_start,
    window_start + $step::interval as window_end,
    count(*) as posts
from imported
group by topic, window_start
order by topic, window_start
