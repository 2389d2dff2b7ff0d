-- One row per stored post by an author in `notices`, up to the notice's time if it has one.
select distinct source, id
from posts
join notices using (source, author)
where coalesce(created_at <= posted_until, true)
