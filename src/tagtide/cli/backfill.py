"""`tagtide backfill`."""

from typing import TYPE_CHECKING, Annotated

import typer

from tagtide.choices import EventMethod
from tagtide.cli.common import Format, FormatOption, show, workspace_of
from tagtide.cli.day_options import Days, takes_days
from tagtide.cli.file_options import reads_files

if TYPE_CHECKING:
    from tagtide.readers import ColumnNames

app = typer.Typer()


@app.command()
@reads_files
@takes_days
def backfill(
    context: typer.Context,
    files: Annotated[
        list[str] | None, typer.Argument(help="Files, folders or quoted globs to import first.")
    ] = None,
    *,
    days: Days,
    method: Annotated[EventMethod | None, typer.Option(help="As for `tagtide events`.")] = None,
    dask: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A Dask scheduler whose workers share the workspace."),
    ] = None,
    output: FormatOption = Format.table,
    columns: "ColumnNames",
) -> None:
    """Import, classify and find events over an archive or stored days. Run it again to resume.

    Example: tagtide backfill 'archive/*.jsonl.gz' --from 2026-01-01 --to 2026-06-30
    """
    from tagtide.flows.launch import backfill

    done = backfill(
        workspace_of(context),
        files or (),
        first=days.first,
        last=days.last,
        method=method,
        dask=dask,
        columns=columns,
    )
    show(done, output)
