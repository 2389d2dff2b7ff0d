create table tagsets (
    run text not null,
    topic text not null,
    day date not null,
    node integer not null,
    tags text[] not null,
    size bigint not null
);

comment on table tagsets is 'One row per topic, day and set of hashtags that some post carries.';
comment on column tagsets.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column tagsets.topic is 'The topic''s name, or `all` for every post of the run.';
comment on column tagsets.day is 'The day, in the workspace''s time zone.';
comment on column tagsets.node is 'A node in `lattice_nodes`.';
comment on column tagsets.tags is 'Its hashtags, commonest first. Inflections share their commonest spelling, and stop tags are left out.';
comment on column tagsets.size is 'Posts with exactly these tags.';
