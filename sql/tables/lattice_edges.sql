create table lattice_edges (
    run text not null,
    topic text not null,
    day date not null,
    parent integer not null,
    child integer not null
);

comment on table lattice_edges is 'One row per topic, day and pair of nodes that differ by one tag.';
comment on column lattice_edges.run is '`live`, or the name of one replay''s settings in `runs`.';
comment on column lattice_edges.topic is 'The topic''s name, or `all` for every post of the run.';
comment on column lattice_edges.day is 'The day, in the workspace''s time zone.';
comment on column lattice_edges.parent is 'The node with fewer tags.';
comment on column lattice_edges.child is 'The node with one more tag.';
