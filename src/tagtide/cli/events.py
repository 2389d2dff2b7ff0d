"""`tagtide events`: group posts."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tagtide.choices import EventMethod
from tagtide.cli.common import Format, FormatOption, RunOption, listed, show, workspace_of
from tagtide.cli.day_options import day_option
from tagtide.cli.file_options import reads_files
from tagtide.errors import TagtideError
from tagtide.messages import say

if TYPE_CHECKING:
    import polars as pl

    from tagtide.readers import ColumnNames

app = typer.Typer()
Swept = Literal["detail", "alpha", "min-size", "parts", "top", "min-node-size"]
_TABLE_ROWS = 30
_EXAMPLE_LENGTH = 100


def _lattice(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Lattice methods")


@app.command()
@reads_files
def events(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(help="Posts to take whole. Default: a day of the workspace.")
    ] = None,
    day: Annotated[date | None, day_option("--day", "Default: the latest.")] = None,
    topic: Annotated[
        str | None, typer.Option(help="A topic, or `all`. Default: the only topic, else all.")
    ] = None,
    method: Annotated[
        EventMethod | None,
        typer.Option(help="auto, the default, reads words; others only tags."),
    ] = None,
    detail: Annotated[
        float | None, typer.Option(help="For auto: 2 gives finer events, and 0.5 coarser ones.")
    ] = None,
    top: Annotated[int | None, typer.Option(help="List this many (k).")] = None,
    min_size: Annotated[
        int | None, typer.Option(help="For amsp and auto: the fewest posts in a part (c).")
    ] = None,
    stop_tags: Annotated[
        list[str] | None, typer.Option(help="Hashtags to ignore, as A,B,C.")
    ] = None,
    assignments: Annotated[
        Path | None,
        typer.Option(help="Write each post's post_id and part to a .csv, .parquet or .jsonl file."),
    ] = None,
    sweep: Annotated[
        Swept | None, typer.Option(help="List the top parts at several values of this option.")
    ] = None,
    values: Annotated[list[str] | None, typer.Option(help="The values to sweep, as A,B,C.")] = None,
    parts: Annotated[int | None, _lattice("For mmp: how many parts to make (q).")] = None,
    alpha: Annotated[float | None, _lattice("From 0 to 1: posts against nodes.")] = None,
    min_node_size: Annotated[int | None, _lattice("Instead of --alpha: the least node.")] = None,
    weight: Annotated[str | None, _lattice("Instead of --alpha: power:X,Y log:X,Y exp:Y.")] = None,
    run: RunOption = None,
    output: FormatOption = Format.table,
    *,
    columns: "ColumnNames",
) -> None:
    """Group posts into events, and list them from the top.

    Example: tagtide events posts.parquet --assignments parts.csv
    """
    if sweep and assignments:
        raise TagtideError("--assignments needs one grouping. Leave out --sweep.")
    if values and not sweep:
        raise TagtideError("--values needs --sweep, to say which option they are for.")
    if assignments:
        _check_output(assignments, file)
    from tagtide.jobs import events as job

    posts = file or workspace_of(context)
    options: dict[str, Any] = {"day": day, "topic": topic, "run": run}
    options |= {"columns": columns, "method": method, "stop_tags": listed(stop_tags) or None}
    options |= {"detail": detail, "min_size": min_size, "parts": parts, "alpha": alpha}
    options |= {"min_node_size": min_node_size, "weight": weight, "top": top}
    if sweep:
        steps: Any = listed(values) or None
        show(job.sweep_events(posts, sweep.replace("-", "_"), steps, **options), output)
        return
    found = job.find_events(posts, **options)
    if assignments:
        _write(found.assignments, assignments)
    for note in found.notes:
        say(note)
    if output is not Format.table:
        show(found.events, output)
    elif not found.events.is_empty():
        show(_readable(found.events.head(top or _TABLE_ROWS)))
        if not top and found.events.height > _TABLE_ROWS:
            say(f"These are the first {_TABLE_ROWS}. --top or --format csv lists more.")


def _readable(listing: "pl.DataFrame") -> "pl.DataFrame":
    """The columns that fit a terminal and have something to say."""
    import polars as pl

    if "examples" not in listing:
        return listing.drop("part", "tags")
    text = pl.col("examples").list.first().struct.field("text")
    is_long = text.str.len_chars() > _EXAMPLE_LENGTH
    extra = [name for name in ("authors", "status") if name in listing and listing[name].count()]
    is_estimated = (listing["volume"] != listing["size"]).any()
    table = listing.select(
        "rank",
        "label",
        "size",
        *([pl.col("volume").round().cast(int)] if is_estimated else []),
        *extra,
        example=pl.when(is_long).then(text.str.head(_EXAMPLE_LENGTH - 1) + "…").otherwise(text),
    )
    return table if table["example"].count() else table.drop("example").hstack([listing["tags"]])


def _check_output(path: Path, file: Path | None) -> None:
    if path.suffix.lower() not in (".csv", ".parquet", ".jsonl") or path.is_dir():
        raise TagtideError(f"Cannot write {path}. Name a .csv, .parquet or .jsonl file.")
    if file and path.resolve() == file.resolve():
        raise TagtideError(f"{path} is the file of posts. Give --assignments another name.")


def _write(frame: "pl.DataFrame", path: Path) -> None:
    """Its CSV is for joining, so long ids go without the mark that a spreadsheet needs."""
    from tagtide.export.tables import without_formulas, write_table
    from tagtide.files import replacing

    form = path.suffix.lower()[1:]
    with replacing(path) as draft:
        if form == "csv":
            without_formulas(frame.lazy()).sink_csv(draft)
        else:
            write_table(frame.lazy(), draft, form)
