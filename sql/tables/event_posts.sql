create table event_posts (
    run text not null,
    topic text not null,
    day date not null,
    event integer not null,
    source text not null,
    post_id text not null,
    example tinyint
);

comment on table event_posts is 'One row per topic, day and post in an event.';
comment on column event_posts.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column event_posts.topic is 'The topic''s name, or `all` for every post of the run.';
comment on column event_posts.day is 'The day, in the workspace''s time zone.';
comment on column event_posts.event is 'The event, as in `events`.';
comment on column event_posts.source is 'The post''s source.';
comment on column event_posts.post_id is 'The post''s id within its source.';
comment on column event_posts.example is 'From 1 to 3 for the event''s examples, the most typical first; else null.';
