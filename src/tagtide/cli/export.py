"""`tagtide export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tagtide.cli.common import RunOption, workspace_of
from tagtide.cli.day_options import Days, takes_days
from tagtide.messages import say

app = typer.Typer()


@app.command()
@takes_days
def export(
    context: typer.Context,
    out: Annotated[Path, typer.Argument(help="The file to write, or with --share a new folder.")],
    *,
    form: Annotated[
        Literal["csv", "xlsx", "jsonl", "parquet", "gexf", "duckdb"] | None,
        typer.Option("--format", help="Default: the file's suffix, or csv with --share."),
    ] = None,
    topic: Annotated[str | None, typer.Option(help="Only the posts on this topic.")] = None,
    days: Days,
    event: Annotated[
        int | None, typer.Option(help="Only the event of this rank on --day.", min=0, max=10**9)
    ] = None,
    story: Annotated[str | None, typer.Option(help="Only this story's events.")] = None,
    run: RunOption = None,
    share: Annotated[
        bool,
        typer.Option("--share", help="A dataset to publish: ids only for X, pseudonyms, a README."),
    ] = False,
    max_tags: Annotated[
        int, typer.Option(help="The most tags in a GEXF graph.", min=1, max=10**6)
    ] = 5000,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
) -> None:
    """Write posts as CSV, xlsx, JSON Lines or Parquet, a tag graph, or a DuckDB snapshot.

    Example: tagtide export floods.csv --topic disaster --from 2027-01-01 --to 2027-01-07
    """
    from tagtide.jobs.export import export_posts

    count = export_posts(
        workspace_of(context),
        out,
        format=form,
        topic=topic,
        first_day=days.first,
        last_day=days.last,
        event=event,
        story=story,
        run=run,
        share=share,
        max_tags=max_tags,
        overwrite=overwrite,
    )
    say(f"Exported {count:,} posts." + " Read its README.md before you publish it." * share)
    print(out)
