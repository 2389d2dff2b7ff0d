create table erasures (
    created_at timestamptz,
    text_hash ubigint,
    term_hashes ubigint[],
    is_claimed boolean not null default false
);

comment on table erasures is 'One row per post, or hour of posts, that has left the tables but not yet the disk. The daily run empties it.';
comment on column erasures.created_at is 'When it was posted, which says what reports may show it.';
comment on column erasures.text_hash is 'A hash of its text, by which copies are found.';
comment on column erasures.term_hashes is 'Hashes of its words and tags, by which labels that only it supplied are found.';
comment on column erasures.is_claimed is 'Whether a purge has begun on it. Rows that arrive meanwhile wait for the next.';
