"""`tagtide backfill`."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from tagtide.cli.common import Format, FormatOption, day_option, show, workspace_of
from tagtide.cli.file_options import reads_files

if TYPE_CHECKING:
    from tagtide.readers import ColumnNames

app = typer.Typer()


@app.command()
@reads_files
def backfill(
    context: typer.Context,
    files: Annotated[
        list[str] | None, typer.Argument(help="Files, folders or quoted globs to import first.")
    ] = None,
    first: Annotated[datetime | None, day_option("--from", "The first day to do.")] = None,
    last: Annotated[datetime | None, day_option("--to", "The last day to do.")] = None,
    method: Annotated[str | None, typer.Option(help="As for `tagtide events`.")] = None,
    dask: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A Dask scheduler whose workers share the workspace."),
    ] = None,
    output: FormatOption = Format.table,
    *,
    columns: "ColumnNames",
) -> None:
    """Import, classify and find events over an archive or stored days. Run it again to resume.

    Example: tagtide backfill 'archive/*.jsonl.gz' --from 2026-01-01 --to 2026-06-30
    """
    from tagtide.flows.launch import backfill

    days = backfill(
        workspace_of(context),
        files or (),
        first=first.date() if first else None,
        last=last.date() if last else None,
        method=method,
        dask=dask,
        columns=columns,
    )
    show(days, output)
