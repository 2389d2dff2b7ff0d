create table days (
    run text not null,
    topic text not null,
    day date not null,
    method text not null,
    posts bigint not null,
    tagged bigint not null,
    placed bigint not null,
    events integer not null,
    volume double not null,
    at_least boolean not null,
    incomplete boolean not null,
    note text,
    evidence text not null
);

comment on table days is 'One row per topic and day whose events have been found.';
comment on column days.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column days.topic is 'The topic''s name, or `all` for every post of the run.';
comment on column days.day is 'The day, in the workspace''s time zone.';
comment on column days.method is 'The method that found them.';
comment on column days.posts is 'The topic''s posts on that day: tracked, sampled or imported.';
comment on column days.tagged is 'Those with a hashtag that is not a stop tag.';
comment on column days.placed is 'Those in an event.';
comment on column days.events is 'How many events were found.';
comment on column days.volume is 'The estimated number of such posts in the whole stream, corrected for the budget and the keywords.';
comment on column days.at_least is 'Whether volumes are only lower bounds, for want of a sample or because the day is incomplete.';
comment on column days.incomplete is 'Whether an outage that was not refilled falls in the day, or the day had not ended.';
comment on column days.note is 'What a reader should know, such as why there are no events.';
comment on column days.evidence is 'A fingerprint of the posts and outages that the day was built from.';
