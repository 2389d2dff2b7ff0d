create table samples (
    run text not null,
    window_start timestamptz not null,
    source text not null,
    post_id text not null,
    created_at timestamptz not null,
    weight double not null
);

comment on table samples is 'One row per sampled post.';
comment on column samples.run is '`live`, or a replay''s `runs.sample_run`.';
comment on column samples.window_start is 'When the window began, in UTC.';
comment on column samples.source is 'The post''s source.';
comment on column samples.post_id is 'The post''s id within its source.';
comment on column samples.created_at is 'The post''s time, repeated here to keep joins with `posts` narrow.';
comment on column samples.weight is 'How many posts of the stream it stands for.';
