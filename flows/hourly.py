"""The hourly flow: sample, select, track and score, for all topics at once."""

from datetime import UTC, datetime
from typing import Any

from prefect import flow
from prefect.runtime import flow_run

from tagtide.errors import TagtideError
from tagtide.faults import TopicFaults
from tagtide.flows.live import follow_stream
from tagtide.flows.playback import play_topic
from tagtide.jobs.recordings import open_recording, store_gaps
from tagtide.jobs.runs import live_run
from tagtide.jobs.topics import load_topic
from tagtide.readers import ColumnNames
from tagtide.settings.source import SourceSettings
from tagtide.store import LIVE
from tagtide.tasks.sample import sample
from tagtide.tasks.summarise import summarise_windows
from tagtide.tasks.upkeep import send_alerts
from tagtide.workspace import Workspace


@flow(name="hourly")
def hourly(workspace: str, window: str | None = None, whole_hour: bool = False) -> datetime:
    """Sample the stream, choose each topic's keywords, track them, and estimate what was missed.

    Args:
        workspace: The full path of the folder that holds tagtide.toml.
        window: How long one set of keywords is tracked, such as 15m or 1h. Leave it empty to use
            the workspace's setting.
        whole_hour: Go on through as many windows as it takes to reach the next full hour, as
            scheduled runs do. Otherwise stop after one window.
    """
    folder, faults = Workspace(workspace), TopicFaults()
    source = folder.settings().source
    if source and source.path:
        since = _play_next_window(folder, source, window, faults)
    else:
        # A punctual run may begin a moment early, and a late one has no use for the past.
        since = max(datetime.now(UTC), flow_run.scheduled_start_time)
        since = follow_stream(folder, since, window, whole_hour, faults)
    faults.save(folder)
    if folder.store.is_free():
        summarise_windows(folder, *live_run(folder, window), since)
    send_alerts(folder)
    faults.raise_any()
    return since


def _play_next_window(
    workspace: Workspace, source: SourceSettings, length: str | None, faults: TopicFaults
) -> datetime:
    """A recording has its own clock, which each run moves on by one window."""
    run, topics = live_run(workspace, length)
    columns: dict[str, Any] = source.columns
    recording = open_recording(workspace, workspace.root / str(source.path), ColumnNames(**columns))
    with workspace.lock("settle"), workspace.store.lingering():
        with workspace.store.read() as session:
            scored = dict(
                session.rows(
                    "select topic, max(window_end) from windows where run = $run group by topic",
                    run=LIVE,
                )
            )
        reached = max(scored.values(), default=None)
        windows = recording.windows(run.settings.window_length)
        window = next((w for w in windows if reached is None or w.start >= reached), None)
        if window is None:
            raise TagtideError(
                f"{recording.name} has been played to its end. Add another source, or use "
                "`tagtide replay` to play it again with other settings."
            )
        store_gaps(workspace, run.name, recording)
        sample(workspace, run, recording, window)
        for name in topics:
            with faults.guard(name):
                play_topic(workspace, run, load_topic(workspace, name), recording, window)
    return window.start
