"""`tagtide import`."""

from typing import TYPE_CHECKING, Annotated

import typer

from tagtide.cli.common import workspace_of
from tagtide.cli.file_options import reads_files
from tagtide.errors import TagtideError
from tagtide.messages import say

if TYPE_CHECKING:
    from tagtide.readers import ColumnNames

app = typer.Typer()


@app.command("import")
@reads_files
def import_(
    context: typer.Context,
    files: Annotated[
        list[str] | None, typer.Argument(help="Files, folders or quoted globs.")
    ] = None,
    undo: Annotated[
        str | None, typer.Option(help="Take back a table's import instead.", metavar="SOURCE")
    ] = None,
    *,
    columns: "ColumnNames",
) -> None:
    """Store the posts in archives and tables. Importing a file twice changes nothing.

    It knows X, Bluesky and Mastodon files, and CSV, TSV, JSON, Parquet and xlsx tables.

    Example: tagtide import archive/ 'dumps/*.jsonl.gz' posts.csv
    """
    from tagtide.jobs.importing import import_files
    from tagtide.jobs.known_tables import undo_import

    workspace = workspace_of(context)
    if files and not undo:
        say(str(import_files(workspace, files, columns=columns)))
    elif undo and not files:
        count = undo_import(workspace, undo)
        say(f"Took back {count:,} posts. `tagtide run daily` does their days again.")
    else:
        raise TagtideError("Give either the files to import, or --undo SOURCE.")
