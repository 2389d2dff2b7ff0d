-- One row per UTC day with imported posts from $since up to $until.
select distinct date_trunc('day', created_at) as day_start
from posts
where is_imported and created_at >= $since and created_at < $until
order by day_start
