create table partitions (
    run text not null,
    topic text not null,
    day date not null,
    method text not null,
    rank integer,
    label text not null,
    size bigint not null,
    nodes bigint not null,
    weight double not null
);

comment on table partitions is 'One row per topic, day, lattice method and part.';
comment on column partitions.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column partitions.topic is 'The topic''s name, or `all` for every post of the run.';
comment on column partitions.day is 'The day, in the workspace''s time zone.';
comment on column partitions.method is 'The lattice method. `amsp` and `mst` are always stored, and so is the one chosen for events.';
comment on column partitions.rank is 'The part''s place, from 1; null for the rest, which is no partition.';
comment on column partitions.label is 'Its commonest tagset.';
comment on column partitions.size is 'Its posts.';
comment on column partitions.nodes is 'Its nodes.';
comment on column partitions.weight is 'What the method thinks it is worth: more for posts, less for nodes.';
