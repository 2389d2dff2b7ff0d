"""`tagtide replay`."""

from typing import TYPE_CHECKING, Annotated

import typer

from tagtide.cli.common import Format, FormatOption, show, workspace_of
from tagtide.cli.file_options import reads_files
from tagtide.cli.tracking_options import MethodOption, TrackingOptions, tracks
from tagtide.messages import say

if TYPE_CHECKING:
    from tagtide.readers import ColumnNames

app = typer.Typer()
_SHOWN = (
    "window_start", "sampled", "keywords", "tracked", "on_topic", "recall", "recall_low",
    "recall_high", "true_recall",
)  # fmt: skip


@app.command()
@reads_files
@tracks
def replay(
    context: typer.Context,
    file: Annotated[str, typer.Argument(help="A file of posts with times, a folder or a glob.")],
    tracking: TrackingOptions,
    method: MethodOption = None,
    events: Annotated[bool, typer.Option(help="Also find each day's events.")] = True,
    output: FormatOption = Format.table,
    *,
    columns: "ColumnNames",
) -> None:
    """Play a file through the hourly and daily steps as if it were live.

    Example: tagtide replay posts.csv --topic floods --window 1d --max-keywords 20 --budget 500
    """
    from tagtide.flows import launch
    from tagtide.sampling import overall_recall

    workspace = workspace_of(context)
    topic, settings = tracking.applied(workspace, method)
    windows = launch.replay(
        workspace, file, topic, settings=settings, events=events, columns=columns
    )
    show(windows.select(_SHOWN), output)
    if empty := windows.filter(sampled=0, tracked=0).height:
        say(f"{empty:,} of {windows.height:,} windows were empty: no post was sampled or tracked.")
    say(f"Recall, relative to the classifier: {overall_recall(windows.to_dicts())}")
    say(f"Stored as run {windows['run'][0]}.")
    say("Next: `tagtide keywords --run latest`, and the same with `events` or `report`.")
