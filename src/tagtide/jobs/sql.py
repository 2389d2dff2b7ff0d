"""Ad-hoc queries and the ready-made analyses."""

from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.resources import files
from typing import TYPE_CHECKING

import duckdb

from tagtide.errors import TagtideError
from tagtide.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl

_PATIENCE_SECONDS = 10


def analyses() -> dict[str, str]:
    """The SQL of each ready-made analysis, by name. Its first line describes it."""
    paths = sorted(files("tagtide.sql").joinpath("analyses").iterdir(), key=str)
    return {p.name[:-4]: p.read_text(encoding="utf-8") for p in paths if p.name.endswith(".sql")}


@contextmanager
def result_of(workspace: Workspace, sql: str) -> Iterator[duckdb.DuckDBPyRelation | None]:
    """The store is open, read-only, for the length of the block."""
    with workspace.store.read(_PATIENCE_SECONDS) as session:
        try:
            yield session.connection.sql(analyses().get(sql.strip(" ;\n"), sql))
        except duckdb.Error as error:
            hint = (
                "Queries cannot change the store; `tagtide forget` removes posts."
                if "read-only" in str(error)
                else "`tagtide sql --list` shows the tables and the ready-made analyses."
            )
            if sql.isidentifier() and (near := get_close_matches(sql, analyses(), 1)):
                raise TagtideError(f"There is no analysis {sql}. Did you mean {near[0]}?") from None
            raise TagtideError(f"{error}\n{hint}") from None


def query(workspace: Workspace, sql: str) -> "pl.DataFrame":
    """The result of a DuckDB query, or of the ready-made analysis of that name."""
    import polars as pl

    with result_of(workspace, sql) as result:
        if result is None:
            return pl.DataFrame()
        # Polars cannot take in DuckDB's intervals, so they cross over as microseconds.
        spans = [
            name
            for name, kind in zip(result.columns, result.types, strict=True)
            if str(kind) == "INTERVAL"
        ]
        if spans:
            quoted = ('"' + name.replace('"', '""') + '"' for name in spans)
            result = result.select(
                f"* replace ({', '.join(f'epoch_us({q}) as {q}' for q in quoted)})"
            )
        frame: pl.DataFrame = result.pl()
        return frame.cast(dict.fromkeys(spans, pl.Duration("us")))
