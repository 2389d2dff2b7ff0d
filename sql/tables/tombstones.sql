create table tombstones (
    key_hash ubigint not null,
    expires_on date,
    posted_until timestamptz,
    source text not null
);

comment on table tombstones is 'One row per erased post or author, which keeps them from being stored again.';
comment on column tombstones.key_hash is 'A hash of the source with the post''s id or the author.';
comment on column tombstones.expires_on is 'When a notice for a post that was never stored may be dropped; null if the row stays.';
comment on column tombstones.posted_until is 'For an account that closed, the time of the notice: if it comes back, its later posts are kept.';
comment on column tombstones.source is 'The post''s or author''s source.';

create macro post_hash(source, id) as md5_number_lower('post ' || source || ' ' || id);
create macro author_hash(source, author) as md5_number_lower('author ' || source || ' ' || author);
