-- One row per post that is one of `table_rows`, in a reading of its table with other ids or times.
select posts.source, posts.id, posts.created_at, posts.text, posts.tags, posts.author
from posts
semi join table_rows
    on left(posts.source, -$digits) = left(table_rows.source, -$digits)
    and coalesce(posts.text, posts.tags::text) = coalesce(table_rows.text, table_rows.tags::text)
where posts.source not in (select source from table_rows)
