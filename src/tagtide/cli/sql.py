"""`tagtide sql`."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from tagtide.cli.common import Format, FormatOption, show_rows, workspace_of
from tagtide.errors import TagtideError
from tagtide.messages import say

if TYPE_CHECKING:
    from tagtide.workspace import Workspace

app = typer.Typer()
_MOST_TABLE_ROWS = 10_000


@app.command()
def sql(
    context: typer.Context,
    query: Annotated[
        str | None,
        typer.Argument(help="DuckDB SQL, or the name of an analysis. With none, a shell opens."),
    ] = None,
    listing: Annotated[
        bool, typer.Option("--list", help="List the tables and the ready-made analyses.")
    ] = False,
    output: FormatOption = Format.table,
) -> None:
    """Query the store. It is held, read-only, only while a query runs.

    Example: tagtide sql "select * from windows order by window_start"
    """
    workspace = workspace_of(context)
    if listing:
        _list(workspace, output)
    elif query is None and sys.stdin.isatty():
        _shell(workspace, output)
    else:
        _run(workspace, sys.stdin.read() if query is None else query, output)


def _run(workspace: "Workspace", query: str, output: Format) -> None:
    from tagtide.jobs.sql import result_of

    # All rows are fetched first, so that a slow pager does not hold the store.
    with result_of(workspace, query) as result:
        if result is None:
            return
        is_table = output is Format.table
        rows = (result.limit(_MOST_TABLE_ROWS + 1) if is_table else result).fetchall()
        columns = result.columns
    show_rows(columns, rows[:_MOST_TABLE_ROWS] if is_table else rows, output)
    if is_table and not rows:
        say("No rows.")
    if is_table and len(rows) > _MOST_TABLE_ROWS:
        say(f"These are the first {_MOST_TABLE_ROWS:,} rows. --format csv prints them all.")


def _list(workspace: "Workspace", output: Format) -> None:
    from tagtide.jobs.sql import analyses

    rows = [
        ("analysis", name, text.partition("\n")[0].removeprefix("-- "))
        for name, text in analyses().items()
    ]
    if workspace.store.exists():
        with workspace.store.read() as session:
            rows += session.rows(
                "select 'table', table_name, comment from duckdb_tables() order by 2"
            )
    show_rows(["kind", "name", "description"], rows, output)


def _shell(workspace: "Workspace", output: Format) -> None:
    with suppress(ImportError):
        import readline  # noqa: F401 - importing it gives `input` history and editing

    say("End a query with a semicolon. `.list` shows the tables and analyses; Ctrl-D leaves.")
    query = ""
    while True:
        try:
            query += input("     … " if query else "tagtide> ") + "\n"
            if query.strip() in (".quit", ".exit"):
                return
            if query.strip() in (".list", ".tables"):
                _list(workspace, output)
            elif query.rstrip().endswith(";"):
                _run(workspace, query, output)
            elif query.strip():
                continue
        except EOFError:
            return
        except KeyboardInterrupt:
            say("")
        except TagtideError as error:
            say(str(error))
        query = ""
