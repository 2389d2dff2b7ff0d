-- Appends the sampled posts of `arrived` that the live run does not hold yet.
insert into samples by name
select 'live' as run, window_start, source, id as post_id, created_at, weight
from arrived
anti join (
    select source, post_id as id
    from samples
    where run = 'live' and created_at between $since and $until
) as stored using (source, id)
order by created_at, source, id
