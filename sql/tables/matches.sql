create table matches (
    run text not null,
    topic text not null,
    window_start timestamptz not null,
    source text not null,
    post_id text not null,
    created_at timestamptz not null,
    keywords text[] not null,
    chance double not null,
    on_topic boolean,
    score real,
    topic_version integer
);

comment on table matches is 'One row per topic and tracked post.';
comment on column matches.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column matches.topic is 'The topic''s name.';
comment on column matches.window_start is 'When the window began, in UTC.';
comment on column matches.source is 'The post''s source.';
comment on column matches.post_id is 'The post''s id within its source.';
comment on column matches.created_at is 'The post''s time, repeated here to keep joins with `posts` narrow.';
comment on column matches.keywords is 'The keywords that it matched. It may be empty where every post is classified.';
comment on column matches.chance is 'Its chance of being collected once it matched; under 1 when the budget was pacing.';
comment on column matches.on_topic is 'Whether the classifier accepted the post; null until it is judged.';
comment on column matches.score is 'The classifier''s probability that it is on topic.';
comment on column matches.topic_version is 'The version of the topic''s classifier that judged it.';
