-- One row per source and length of id, with the least and greatest such id that is stored.
select source, strlen(id)::integer as length, min(id) as low, max(id) as high, count(*) as posts
from posts
group by source, length
