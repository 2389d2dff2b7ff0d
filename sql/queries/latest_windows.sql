-- The latest $count scored live windows of each topic that is followed, oldest first.
with followed as (
    select topic from topics group by topic having arg_max(status, version) = 'followed'
)

select *
from windows
where run = 'live' and topic in (from followed)
qualify row_number() over (partition by topic order by window_start desc) <= $count
order by topic, window_start
