-- Removes those of the `judged` posts that nothing refers to any more.
delete from posts
where created_at between $since and $until and not is_imported
    and (source, id) in (select (source, id) from judged)
    and (source, id) not in (
        select (source, post_id) from matches where created_at between $since and $until
        union all
        select (source, post_id) from samples where created_at between $since and $until
    )
