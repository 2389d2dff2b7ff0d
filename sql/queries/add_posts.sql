-- Appends the rows of `arrived` whose key is not among the posts of their time.
insert into posts by name
select arrived.*, false as is_imported
from arrived
anti join (select source, id from posts where created_at between $since and $until) as stored
    using (source, id)
order by created_at, source, id
