-- One row per post that live collection took from $source since $since, oldest first.
select post_id as id
from (
    select run, source, post_id, created_at from matches
    union all
    select run, source, post_id, created_at from samples
)
where run = 'live' and source = $source and created_at >= $since
group by post_id
order by min(created_at), post_id
