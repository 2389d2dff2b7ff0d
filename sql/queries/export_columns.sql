-- One row per column of the store's tables, with what it means.
select table_name, column_name, columns.comment
from duckdb_columns() as columns
semi join duckdb_tables() using (table_oid)
where database_name = current_database()
order by table_name, column_index
