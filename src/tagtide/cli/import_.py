"""`tagtide import`."""

from typing import TYPE_CHECKING, Annotated

import typer

from tagtide.cli.common import workspace_of
from tagtide.cli.file_options import reads_files
from tagtide.messages import say

if TYPE_CHECKING:
    from tagtide.readers import ColumnNames

app = typer.Typer()


@app.command("import")
@reads_files
def import_(
    context: typer.Context,
    files: Annotated[list[str], typer.Argument(help="Files, folders or quoted globs.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Read a table anew, in place of its earlier import.")
    ] = False,
    *,
    columns: "ColumnNames",
) -> None:
    """Store the posts in archives and tables. Importing a file twice changes nothing.

    It knows X, Bluesky and Mastodon files, and CSV, TSV, JSON, Parquet and xlsx tables.

    Example: tagtide import archive/ 'dumps/*.jsonl.gz' posts.csv
    """
    from tagtide.jobs.importing import import_files

    say(str(import_files(workspace_of(context), files, columns=columns, replace=replace)))
