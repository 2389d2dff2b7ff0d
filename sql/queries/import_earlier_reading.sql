-- One row per listed source that holds the words of a table's `opening` rows, and whether the
-- details of each agree too. One that agrees comes first.
with compared as (
    select
        posts.source,
        bool_or(
            split_part(posts.id, '~', 1) = split_part(opening.id, '~', 1)
            and date_trunc('second', posts.created_at)
                is not distinct from date_trunc('second', opening.created_at)
            and (opening.tags is null or opening.tags is not distinct from posts.tags)
            and (opening.lang is null or opening.lang is not distinct from posts.lang)
            and (opening.author is null or opening.author is not distinct from posts.author)
        ) as agrees
    from posts
    join opening
        on coalesce(posts.text, posts.tags::text) = coalesce(opening.text, opening.tags::text)
    where posts.is_imported and posts.source in $sources
    group by posts.source, opening.id
)

select source, bool_and(agrees) as agrees from compared group by source order by agrees desc, source
