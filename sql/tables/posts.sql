create table posts (
    id text not null using compression fsst,
    source text not null,
    created_at timestamptz,
    text text using compression fsst,
    lang text,
    tags text[],
    author text,
    url text,
    reply_to text,
    quote_of text,
    repost_of text,
    is_imported boolean not null default false
);

comment on table posts is 'One row per post. The key is (source, id).';
comment on column posts.id is 'The platform''s or the file''s own id, else the row number.';
comment on column posts.source is '`x`, `bluesky`, `mastodon`, or the name of the file that it came from.';
comment on column posts.created_at is 'When it was posted; null if its file does not say.';
comment on column posts.text is 'The full text.';
comment on column posts.lang is 'Its language, as the source gives it.';
comment on column posts.tags is 'Its hashtags: lower case, no #, not stemmed.';
comment on column posts.author is 'The author''s id or handle.';
comment on column posts.url is 'Where the post can be read.';
comment on column posts.reply_to is 'The id of the post that it replies to.';
comment on column posts.quote_of is 'The id of the post that it quotes.';
comment on column posts.repost_of is 'The id of the post that it reposts.';
comment on column posts.is_imported is 'True if `import` brought it. The live days hold imported and collected posts, never a replay''s.';

create view tweets as from posts;
comment on view tweets is 'Another name for `posts`.';
