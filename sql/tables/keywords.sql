create table keywords (
    run text not null,
    topic text not null,
    window_start timestamptz not null,
    keyword text not null,
    rank integer not null,
    expected_posts double,
    expected_on_topic double,
    actual_posts bigint,
    actual_on_topic bigint
);

comment on table keywords is 'One row per topic, window and tracked keyword.';
comment on column keywords.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column keywords.topic is 'The topic''s name.';
comment on column keywords.window_start is 'When the window began, in UTC.';
comment on column keywords.keyword is 'A word, a #tag, or words that must all be present.';
comment on column keywords.rank is 'Its place in the selection, from 1.';
comment on column keywords.expected_posts is 'Posts that it was expected to match.';
comment on column keywords.expected_on_topic is 'On-topic posts that it was expected to match.';
comment on column keywords.actual_posts is 'Tracked posts that matched it; null until the window is scored. Where every post is classified and only the on-topic ones are kept, its other matches are estimated from the sample.';
comment on column keywords.actual_on_topic is 'Those of them that were on topic.';
