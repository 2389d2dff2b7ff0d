create table erasures (
    key_hash ubigint,
    created_at timestamptz,
    text_hash ubigint,
    term_hashes ubigint[] not null
);

comment on table erasures is 'One row per post that has left the tables, but not yet the disk. The daily run empties it.';
comment on column erasures.key_hash is 'A hash of the post''s source and id; null in a row that stands for an hour of expired posts.';
comment on column erasures.created_at is 'When it was posted, which says what was derived from it.';
comment on column erasures.text_hash is 'A hash of its text, by which copies are found.';
comment on column erasures.term_hashes is 'Hashes of its words and tags, by which labels that only it supplied are found.';
