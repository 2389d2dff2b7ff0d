"""What can be done while the database is open."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import duckdb

if TYPE_CHECKING:
    import polars as pl


@cache
def query_text(name: str) -> str:
    return files("tagtide.sql").joinpath("queries", f"{name}.sql").read_text(encoding="utf-8")


def where(scope: Mapping[str, object]) -> str:
    """A condition that binds each column to the parameter of its name."""
    return " and ".join(f"{column} = ${column}" for column in scope) or "true"


class Session:
    """Values are bound as `$name`. A frame given as a parameter is the table of that name."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection

    def query(self, name: str, /, **params: Any) -> "pl.DataFrame":
        """The result of `sql/queries/NAME.sql`."""
        return self.frame(query_text(name), **params)

    def apply(self, name: str, /, **params: Any) -> list[tuple[Any, ...]]:
        """Run the statement in `sql/queries/NAME.sql`."""
        return self.rows(query_text(name), **params)

    def records(self, name: str, /, **params: Any) -> list[dict[str, Any]]:
        """The rows of `sql/queries/NAME.sql` by column name, for commands too quick for Polars."""
        result = self.connection.sql(query_text(name), params=params)
        return [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]

    def frame(self, sql: str, /, **params: Any) -> "pl.DataFrame":
        """The result of a query as a frame."""
        result: pl.DataFrame = self._run(
            lambda values: self.connection.sql(sql, params=values).pl(), params
        )
        return result

    def rows(self, sql: str, /, **params: Any) -> list[tuple[Any, ...]]:
        """The result of any statement as tuples, which needs no Polars."""
        result: list[tuple[Any, ...]] = self._run(
            lambda values: self.connection.execute(sql, values).fetchall(), params
        )
        return result

    def insert(self, table: str, rows: "pl.DataFrame") -> None:
        """Append rows by column name. Columns that the frame lacks are null."""
        if not rows.is_empty():
            self.rows(f"insert into {table} by name from new_rows", new_rows=rows)

    def delete(self, table: str, /, **scope: Any) -> None:
        self.rows(f"delete from {table} where {where(scope)}", **scope)

    def _run(self, action: Any, params: dict[str, Any]) -> Any:
        frames = {name: value for name, value in params.items() if hasattr(value, "to_arrow")}
        for name, frame in frames.items():
            self.connection.register(name, frame.to_arrow())
        # An error aborts the transaction, and its rollback takes the views with it.
        result = action({name: params[name] for name in params.keys() - frames.keys()} or None)
        for name in frames:
            self.connection.unregister(name)
        return result
