-- One row per quarter of an hour, counted from the Unix epoch, in which a run holds a post.
with times as (
    select created_at from matches where run = $run
    union all
    select created_at from samples
    where run = $run or run in (select sample_run from runs where run = $run)
    union all
    select created_at from posts where $run = 'live' and is_imported
)

select distinct epoch_us(created_at) // 900000000 as quarter from times where created_at is not null
