create table stories (
    run text not null,
    topic text not null,
    day date not null,
    story text not null,
    event integer,
    status text not null,
    label text not null,
    size bigint not null,
    related text[] not null
);

comment on table stories is 'One row per topic, story and day on which it has an event, or ends.';
comment on column stories.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column stories.topic is 'The topic''s name, or `all` for every post of the run.';
comment on column stories.day is 'The day, in the workspace''s time zone.';
comment on column stories.story is 'The story''s id: its first day and a short code.';
comment on column stories.event is 'Its event on that day; null if it faded or was merged into another.';
comment on column stories.status is '`new`, `continuing`, `merged`, `split` or `faded`. A faded story can continue within eight days.';
comment on column stories.label is 'The label of its event, or of its last one.';
comment on column stories.size is 'The posts of its event, or 0.';
comment on column stories.related is 'The stories that it took in, was merged into, or split from.';
