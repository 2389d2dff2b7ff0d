-- One row per table that refers to posts, with the column that says when they were made, if any.
select table_name, min(column_name) filter (column_name in ('created_at', 'day')) as time_column
from duckdb_columns()
where not internal and table_oid in (select table_oid from duckdb_tables())
group by table_name
having bool_or(column_name = 'post_id')
