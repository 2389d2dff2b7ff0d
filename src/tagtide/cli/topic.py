"""`tagtide topic`."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from tagtide.cli.common import workspace_of
from tagtide.cli.file_options import reads_files

if TYPE_CHECKING:
    from tagtide.readers import ColumnNames

app = typer.Typer(name="topic", help="Say what to follow.", no_args_is_help=True)


@app.command()
@reads_files
def add(
    context: typer.Context,
    name: str,
    examples: Path | None = None,
    label_column: str = "label",
    positive: str = "true",
    model: Path | None = None,
    function: str | None = None,
    *,
    columns: "ColumnNames",
) -> None:
    """Add a topic."""
    import polars as pl

    from tagtide.jobs.topics import add_topic
    from tagtide.readers import read_posts

    posts = None
    if examples:
        posts = read_posts(examples, columns=columns, keep=(label_column,)).posts
        posts = posts.select("text", on_topic=pl.col(label_column).cast(pl.String) == positive)
    print(add_topic(workspace_of(context), name, examples=posts, model=model, function=function))
