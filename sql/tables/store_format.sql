create table store_format (
    version integer not null
);

comment on table store_format is 'One row: the version of this file''s layout.';
comment on column store_format.version is 'A release opens every version up to its own.';
