-- One row per `name` in `given` and post that has it as its id or URL.
-- With $source, the name stands for an id there, stored or not.
with found as (
    select name, source, id as key from given join posts on id = name
    union
    select name, source, id from given join posts on url = name
)

from found where source = coalesce($source, source)
union
select name, $source, name from given where $source is not null
