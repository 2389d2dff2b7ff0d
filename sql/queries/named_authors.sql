-- One row per `name` in `given` and stored author that it spells, whatever its case or leading @.
-- With $source, the name stands for an author there, stored or not.
select name, source, author as key
from given
join posts on lower(ltrim(author, '@')) = lower(ltrim(name, '@'))
where source = coalesce($source, source)
union
select name, $source, ltrim(name, '@') from given where $source is not null
