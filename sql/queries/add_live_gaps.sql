-- Appends the outages of `arrived` that the live run does not hold yet.
insert into gaps by name
select distinct 'live' as run, source, gap_start, gap_end, cause, refilled
from arrived
anti join (from gaps where run = 'live') as stored using (source, gap_start, gap_end, cause)
order by gap_start
