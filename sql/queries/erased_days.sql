-- One row per day that a claimed erasure falls on, in $zone or in any replay's time zone.
with zones as (
    select $zone as zone union select settings ->> 'time_zone' from runs
)

select distinct timezone(zone, created_at)::date as day
from erasures, zones
where is_claimed and created_at is not null and zone is not null
order by day
