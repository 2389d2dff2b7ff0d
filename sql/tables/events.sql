create table events (
    run text not null,
    topic text not null,
    day date not null,
    event integer not null,
    rank integer not null,
    label text not null,
    size bigint not null,
    texts bigint not null,
    authors bigint,
    tags text[] not null,
    words text[] not null,
    volume double not null,
    at_least boolean not null,
    growth double,
    curve double[] not null,
    sub_events struct(tags text[], size bigint)[] not null,
    strength double not null,
    terms struct(term text, weight double)[] not null,
    story text,
    status text,
    usual double
);

comment on table events is 'One row per topic, day and event.';
comment on column events.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column events.topic is 'The topic''s name, or `all` for every post of the run.';
comment on column events.day is 'The day, in the workspace''s time zone.';
comment on column events.event is 'The event''s number within the topic and day, from the strongest.';
comment on column events.rank is 'Its place when what is unusual comes first.';
comment on column events.label is 'A few words or hashtags that name it.';
comment on column events.size is 'Its collected posts.';
comment on column events.texts is 'Its distinct texts; estimated from a sample for a large part of the lattice.';
comment on column events.authors is 'Its distinct authors; null if the posts name none.';
comment on column events.tags is 'Its telling hashtags.';
comment on column events.words is 'Its telling words.';
comment on column events.volume is 'Its estimated posts in the whole stream, corrected for the budget and the keywords.';
comment on column events.at_least is 'Whether `volume`, `curve` and `growth` rest on lower bounds.';
comment on column events.growth is 'Its volume in the second half of the day over that in the first, with 1 added to both; null if over three hours of the day were not collected.';
comment on column events.curve is 'Its volume in each hour from the start of the day.';
comment on column events.sub_events is 'Its largest lattice nodes, each with its posts in this event.';
comment on column events.strength is 'How many different things were said. Copies and one busy author add little.';
comment on column events.terms is 'The word stems by which it is linked to a story.';
comment on column events.story is 'The story that it starts or continues; null until the days are linked.';
comment on column events.status is '`new`, `continuing`, `merged` (it took in another story) or `split` (it left one).';
comment on column events.usual is 'The story''s usual daily volume before this day.';
