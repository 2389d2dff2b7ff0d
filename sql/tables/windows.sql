create table windows (
    run text not null,
    topic text not null,
    window_start timestamptz not null,
    window_end timestamptz not null,
    keywords integer not null,
    budget bigint,
    tracked bigint not null,
    on_topic bigint not null,
    sampled bigint not null,
    sampled_on_topic bigint not null,
    recall double,
    recall_low double,
    recall_high double,
    lost_to_keywords double,
    lost_to_budget double,
    lost_to_outages double,
    estimated_caught double,
    estimated_missed double,
    sample_weight double,
    true_recall double,
    note text,
    topic_version integer,
    evidence text not null
);

comment on table windows is 'One row per topic and finished window. Recall is relative to the topic''s classifier.';
comment on column windows.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column windows.topic is 'The topic''s name.';
comment on column windows.window_start is 'When the window began, in UTC.';
comment on column windows.window_end is 'When the window ended.';
comment on column windows.keywords is 'How many keywords were tracked.';
comment on column windows.budget is 'The most posts that could be tracked; null for no limit.';
comment on column windows.tracked is 'Distinct posts collected for the topic.';
comment on column windows.on_topic is 'Those that the classifier accepted.';
comment on column windows.sampled is 'Posts in the window''s sample.';
comment on column windows.sampled_on_topic is 'Those that the classifier accepted.';
comment on column windows.recall is 'The estimated share of the window''s on-topic posts that were collected; null if it cannot be estimated.';
comment on column windows.recall_low is 'The lower end of its 95% interval.';
comment on column windows.recall_high is 'The upper end of its 95% interval.';
comment on column windows.lost_to_keywords is 'The share of on-topic posts that matched no keyword.';
comment on column windows.lost_to_budget is 'The share that matched, but that the budget left out.';
comment on column windows.lost_to_outages is 'The share posted during outages that were not refilled.';
comment on column windows.estimated_caught is 'The sample''s estimate of the on-topic posts collected, where its rate is not known exactly; else null.';
comment on column windows.estimated_missed is 'The estimated number of on-topic posts missed. With `on_topic`, it lets windows be added up.';
comment on column windows.sample_weight is 'How many posts a sampled one stands for, as it bears on the interval.';
comment on column windows.true_recall is 'In a replay, the share measured on the whole recording.';
comment on column windows.note is 'Why recall is missing or vague, and what would mend it.';
comment on column windows.topic_version is 'The version of the topic''s classifier that judged it.';
comment on column windows.evidence is 'A fingerprint of the sample and the matches that it was scored on.';
