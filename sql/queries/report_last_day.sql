-- One row: the latest day of a run whose events were sought, and the time of its latest data.
select
    (select max(day) from days where run = $run) as last_day,
    greatest(
        (select max(window_start) from windows where run = $run),
        (select max(created_at) from posts where $run = 'live' and is_imported)
    ) as last_moment
