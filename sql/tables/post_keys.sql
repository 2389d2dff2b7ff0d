create table post_keys (
    created_at timestamptz,
    post_key ubigint not null,
    repost_key ubigint,
    author_key ubigint,
    hasher ubigint not null
);

comment on table post_keys is 'One row per post: a narrow index that makes deletion notices cheap. It is brought up to date when one arrives.';
comment on column post_keys.created_at is 'The post''s time, by which it is then found in `posts`.';
comment on column post_keys.post_key is 'A hash of its source and id.';
comment on column post_keys.repost_key is 'The same for the post that it reposts.';
comment on column post_keys.author_key is 'A hash of its source and author.';
comment on column post_keys.hasher is 'The hash of a constant. A DuckDB release that hashes otherwise makes the row stale.';

create macro key_of(source, name) as if(name is null, null, hash(source, name));
