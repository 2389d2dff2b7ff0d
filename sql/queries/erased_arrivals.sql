-- One row per row of `arrived` that a tombstone names: itself, its author or what it reposts.
with hashes as (
    select
        position,
        created_at,
        unnest([post_hash(source, id), post_hash(source, repost_of), author_hash(source, author)])
            as key_hash
    from arrived
)

select distinct position
from hashes
join tombstones using (key_hash)
where coalesce(created_at <= posted_until, true)
