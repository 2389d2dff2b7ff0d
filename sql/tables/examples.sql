create table examples (
    topic text not null,
    position integer not null,
    text text not null,
    lang text,
    on_topic boolean
);

comment on table examples is 'One row per post that a topic was given in a file, kept so that it can be trained again.';
comment on column examples.topic is 'The topic''s name.';
comment on column examples.position is 'The order in which they were given.';
comment on column examples.text is 'The post''s text.';
comment on column examples.lang is 'Its language, if the file gave one.';
comment on column examples.on_topic is 'Its label; null for a post from a `--background` file.';
