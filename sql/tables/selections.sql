create table selections (
    run text not null,
    topic text not null,
    window_start timestamptz not null,
    window_end timestamptz not null,
    method text not null,
    max_keywords integer not null,
    budget bigint,
    expected_matches double,
    chosen_for timestamptz not null,
    detail json not null,
    rules text not null
);

comment on table selections is 'One row per topic and window: how its keywords were chosen.';
comment on column selections.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column selections.topic is 'The topic''s name.';
comment on column selections.window_start is 'When the window began, in UTC.';
comment on column selections.window_end is 'When the window ended.';
comment on column selections.method is 'The keyword method.';
comment on column selections.max_keywords is 'The keyword limit.';
comment on column selections.budget is 'The most posts that could be tracked; null for no limit.';
comment on column selections.expected_matches is 'Distinct posts that the keywords were expected to match.';
comment on column selections.chosen_for is 'The window that the keywords were chosen for: an earlier one if they were carried over.';
comment on column selections.detail is 'All that the method predicted, which pacing uses.';
comment on column selections.rules is 'A fingerprint of the settings and the classifier that chose them. Keywords are kept only while it holds.';
