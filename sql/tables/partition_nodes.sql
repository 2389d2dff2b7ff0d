create table partition_nodes (
    run text not null,
    topic text not null,
    day date not null,
    method text not null,
    rank integer not null,
    node integer not null
);

comment on table partition_nodes is 'One row per topic, day, lattice method and node in a ranked part. Nodes in the rest have none.';
comment on column partition_nodes.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column partition_nodes.topic is 'The topic''s name, or `all` for every post of the run.';
comment on column partition_nodes.day is 'The day, in the workspace''s time zone.';
comment on column partition_nodes.method is 'The lattice method. `amsp` and `mst` are always stored, and so is the one chosen for events.';
comment on column partition_nodes.rank is 'The part, as in `partitions`.';
comment on column partition_nodes.node is 'A node in `lattice_nodes`.';
