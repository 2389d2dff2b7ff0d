-- One row: what `status` needs to know of the live run, besides its windows.
select
    (select count(*) from posts) as posts,
    (select count(*) from gaps where run = 'live' and not refilled and gap_end > $since) as gaps,
    (
        select coalesce(sum(epoch(gap_end) - epoch(gap_start)), 0) from gaps
        where run = 'live' and not refilled and gap_end > $since
    ) as gap_seconds,
    (select min(window_start) from windows where run = 'live') as first_window,
    (select max(day) from days where run = 'live') as last_day,
    (select count(*) from runs) as replays
