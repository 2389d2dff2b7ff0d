create table labels (
    topic text not null,
    source text not null,
    post_id text not null,
    text text not null,
    lang text,
    on_topic boolean,
    is_audit boolean not null,
    topic_version integer not null,
    accepted boolean not null,
    stratum_size bigint,
    asked_at timestamptz not null,
    answered_at timestamptz
);

comment on table labels is 'One row per topic and post that `tagtide label` asked about.';
comment on column labels.topic is 'The topic''s name.';
comment on column labels.source is 'The post''s source.';
comment on column labels.post_id is 'The post''s id within its source.';
comment on column labels.text is 'The text that was shown.';
comment on column labels.lang is 'Its language, as the source gives it.';
comment on column labels.on_topic is 'The answer; null if the post was skipped or is still out in a spreadsheet.';
comment on column labels.is_audit is 'True if it was drawn at random to measure the classifier. Such a text is never trained on.';
comment on column labels.topic_version is 'The version of the classifier when it was drawn.';
comment on column labels.accepted is 'Whether that version accepted the post.';
comment on column labels.stratum_size is 'In an audit, the number of posts with the same verdict that it was drawn from.';
comment on column labels.asked_at is 'When it was drawn.';
comment on column labels.answered_at is 'When it was answered or skipped.';
