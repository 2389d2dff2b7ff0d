-- Removes a source's posts, but for those that a replay or a recording collected.
delete from posts
where source = $source
    and id not in (
        select post_id from matches where source = $source
        union all
        select post_id from samples where source = $source
    )
