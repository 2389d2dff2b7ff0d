-- One row: when a run's posts begin and end. A topic that is only tracked begins with its windows.
with times as (
    select min(created_at) as since, max(created_at) as until from matches where run = $run
    union all
    select min(created_at), max(created_at) from samples
    where run = $run or run in (select sample_run from runs where run = $run)
),

tracked as (
    select
        greatest(min(since), (select min(window_start) from windows where run = $run and topic = $topic)),
        max(until)
    from times
),

spans (since, until) as (
    from tracked
    union all
    select min(created_at), max(created_at) from posts where $run = 'live' and is_imported
)

select min(since) as since, max(until) as until from spans
