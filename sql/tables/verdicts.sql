create table verdicts (
    run text not null,
    topic text not null,
    window_start timestamptz not null,
    source text not null,
    post_id text not null,
    created_at timestamptz not null,
    on_topic boolean not null,
    score real not null,
    topic_version integer
);

comment on table verdicts is 'One row per topic and sampled or imported post: what the classifier said.';
comment on column verdicts.run is '`live` or a replay''s `runs.sample_run` for samples, and `imported` for imports.';
comment on column verdicts.topic is 'The topic''s name.';
comment on column verdicts.window_start is 'The sample''s window; for an imported post, the start of its day in UTC.';
comment on column verdicts.source is 'The post''s source.';
comment on column verdicts.post_id is 'The post''s id within its source.';
comment on column verdicts.created_at is 'The post''s time, repeated here to keep joins with `posts` narrow.';
comment on column verdicts.on_topic is 'Whether the classifier accepted the post.';
comment on column verdicts.score is 'The classifier''s probability that it is on topic.';
comment on column verdicts.topic_version is 'The version of the topic''s classifier that judged it.';
