"""The artifact that an hourly run or a replay leaves in Prefect's UI."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from prefect.artifacts import create_table_artifact

from tagtide.jobs.runs import Run
from tagtide.store import LIVE
from tagtide.tasks.step import step_task
from tagtide.workspace import Workspace

_MOST_ROWS = 200


@step_task("summarise windows")
def summarise_windows(
    workspace: Workspace, run: Run, topics: Sequence[str], since: datetime
) -> None:
    """A table shows keywords as they are, where Markdown would render them."""
    windows = workspace.store.query(
        "window_summary", run=run.name, topics=[*topics, ""], since=since
    )
    rows = [_readable(window) for window in windows.head(_MOST_ROWS).to_dicts()]
    create_table_artifact(
        rows or [{"note": "Collection went on, and no window has been scored in this run."}],
        key="windows" if run.name == LIVE else "replayed-windows",
        description="What each window caught. Recall is relative to the topic's classifier.",
    )


def _readable(window: dict[str, Any]) -> dict[str, object]:
    recall = "{recall:.0%} ({recall_low:.0%} to {recall_high:.0%})"
    return {
        "window (UTC)": f"{window['window_start']:%Y-%m-%d %H:%M}",
        "topic": window["topic"],
        "tracked": window["tracked"],
        "on topic": window["on_topic"],
        "recall (95% interval)": "" if window["recall"] is None else recall.format(**window),
        "top keywords": ", ".join(window["top_keywords"]),
        "note": window["note"] or "",
    }
