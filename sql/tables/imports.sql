create table imports (
    source text not null,
    options text not null
);

comment on table imports is 'One row per imported table, such as a CSV file.';
comment on column imports.source is 'The source of its posts.';
comment on column imports.options is 'The options that it was read with, as on the command line.';
