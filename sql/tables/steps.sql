create table steps (
    step text not null,
    run text,
    fingerprint text not null,
    row_counts bigint[] not null
);

comment on table steps is 'One row per finished step, committed with the rows that it wrote.';
comment on column steps.step is 'The step''s name and scope.';
comment on column steps.run is 'The run that it belongs to, if any.';
comment on column steps.fingerprint is 'A hash of its inputs, settings and code.';
comment on column steps.row_counts is 'How many rows it wrote to each of its tables.';
