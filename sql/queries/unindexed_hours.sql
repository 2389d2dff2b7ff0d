-- One row per hour, or null for no time, in which `post_keys` does not match `posts`.
with stored as (
    select epoch_us(created_at) // 3_600_000_000 as hour, count(*) as posts from posts group by hour
),

indexed as (
    select epoch_us(created_at) // 3_600_000_000 as hour, -count(*) filter (hasher = key_of('a', 'b'))
    from post_keys
    group by hour
)

select to_timestamp(hour * 3_600) as hour
from (from stored union all from indexed)
group by all
having sum(posts) <> 0
