create table lattice_nodes (
    run text not null,
    topic text not null,
    day date not null,
    node integer not null,
    tags text[] not null,
    size bigint not null
);

comment on table lattice_nodes is 'One row per topic, day and tagset or subset of one.';
comment on column lattice_nodes.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column lattice_nodes.topic is 'The topic''s name, or `all` for every post of the run.';
comment on column lattice_nodes.day is 'The day, in the workspace''s time zone.';
comment on column lattice_nodes.node is 'The node''s number within the topic and day.';
comment on column lattice_nodes.tags is 'Its hashtags, commonest first. Inflections share their commonest spelling, and stop tags are left out.';
comment on column lattice_nodes.size is 'Posts with exactly these tags; 0 for a node that is only a subset.';
