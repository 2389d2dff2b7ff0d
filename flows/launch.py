"""Starting one run of a flow from a command or a notebook.

Bad input is refused before Prefect is imported or its server started, so the answer is quick.
"""

import asyncio
import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import polars as pl

from tagtide.choices import EventMethod
from tagtide.demo import RUN, TOPIC, demo_examples, demo_stream
from tagtide.flows.server import prefect_session
from tagtide.jobs.recordings import open_recording, store_gaps
from tagtide.jobs.runs import finish_replay, live_run, live_settings, start_replay
from tagtide.jobs.topics import add_topic, load_topic, topic_names
from tagtide.messages import say
from tagtide.readers import ColumnNames
from tagtide.readers.unpacking import find_files
from tagtide.serving import announce_server, sole_server
from tagtide.settings import Sampling, Settings, Tracking, overridden
from tagtide.sources.recording import Recording
from tagtide.store import LIVE
from tagtide.topics.languages import language_note
from tagtide.workspace import Workspace


def replay(
    workspace: Workspace,
    recording: str | os.PathLike[str] | Recording,
    topic: str,
    *,
    settings: Settings | None = None,
    events: bool = True,
    name: str | None = None,
    columns: ColumnNames | None = None,
) -> pl.DataFrame:
    """Play a recording as if it were live, and return its rows of the `windows` table."""
    settings = settings or workspace.settings()
    classifier = load_topic(workspace, topic)
    if not isinstance(recording, Recording):
        recording = open_recording(workspace, recording, columns)
    if note := language_note(classifier, recording.posts):
        say(note)
    run = start_replay(workspace, recording, settings, topic, name)
    store_gaps(workspace, run.name, recording)
    with prefect_session(workspace):
        from tagtide.flows import replay as flows

        flows.replay(workspace, run, classifier, recording, events)
    finish_replay(workspace, run)
    with workspace.store.read() as session:
        return session.frame(
            "from windows where run = $run and topic = $topic order by window_start",
            run=run.name,
            topic=topic,
        )


def run_hourly(workspace: Workspace, window: str | None = None) -> pl.DataFrame:
    """Collect one window from the workspace's source, and return the latest scored windows."""
    live_settings(workspace, window)
    if workspace.store.is_free():
        live_run(workspace, window)
    with prefect_session(workspace):
        from tagtide.flows.hourly import hourly

        since = hourly(str(workspace.root), window)
    if not workspace.store.is_free():
        say("Another program holds the database. The posts wait in the inbox for the next run.")
        return pl.DataFrame()
    return workspace.store.query(
        "window_summary", run=LIVE, topics=topic_names(workspace), since=since
    )


def run_daily(
    workspace: Workspace, day: date | None = None, method: EventMethod | None = None
) -> pl.DataFrame:
    """Find the events of a day, or of each one that is missing or has changed, and list them."""
    overridden(workspace.settings().events, method=method)
    workspace.store.is_free()
    with prefect_session(workspace):
        from tagtide.flows.daily import daily

        days = daily(str(workspace.root), day, method)
    if not days:
        say("Every finished day is up to date. --day does one that has not ended.")
    return workspace.store.query("days_done", days=[*days, date.min])


def backfill(
    workspace: Workspace,
    files: Sequence[str | Path] = (),
    *,
    first: date | None = None,
    last: date | None = None,
    method: EventMethod | None = None,
    dask: str | None = None,
    columns: ColumnNames | None = None,
) -> pl.DataFrame:
    """Import the files, then classify and find the events of each day in range, and list them."""
    overridden(workspace.settings().events, method=method)
    paths = {path.resolve(): named for path, named in find_files(files).items()} if files else {}
    (workspace.create() if paths else workspace).store.is_free()
    with prefect_session(workspace):
        from tagtide.flows import backfill as flows

        parallel = flows.backfill.with_options(task_runner=flows.task_runner(dask))
        days = parallel(workspace, paths, columns, first or date.min, last or date.max, method)
    return workspace.store.query("days_done", days=days)


def demo(workspace: Workspace) -> pl.DataFrame:
    """Replay the generated stream as the run `demo`, on a topic that live collection skips."""
    add_topic(workspace, TOPIC, examples=demo_examples(), followed=False, replace=True)
    settings = Settings(sampling=Sampling(rate=0.2), tracking=Tracking(max_keywords=8, budget=200))
    return replay(workspace, Recording(demo_stream(), RUN), TOPIC, settings=settings, name=RUN)


def serve(workspace: Workspace, port: int = 4200) -> None:
    """Run Prefect's server and both schedules until SIGINT or SIGTERM."""
    workspace.settings()
    workspace.create()
    with sole_server(workspace), prefect_session(workspace, ui_port=port) as server:
        from tagtide.flows.serve import serve_schedules

        announce_server(workspace, server.url)
        ready = f"Prefect's UI: {server.url.rstrip('/').removesuffix('/api')}"
        if "PREFECT_API_URL" not in os.environ:
            ready += f"\nIts password is the line in {workspace.state / 'password'}"
        asyncio.run(serve_schedules(workspace, ready))
