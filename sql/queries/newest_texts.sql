-- One row for each of the newest $most posts.
select text, tags from posts order by created_at desc, id limit $most
