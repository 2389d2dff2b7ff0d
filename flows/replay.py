"""A recording, played through the hourly steps and then the daily ones."""

from prefect import flow

from tagtide.flows.daily import process_days
from tagtide.flows.playback import play_topic
from tagtide.jobs.runs import Run
from tagtide.messages import progress
from tagtide.sources.recording import Recording
from tagtide.tasks.sample import sample
from tagtide.tasks.step import as_one_task, step_task
from tagtide.tasks.summarise import summarise_windows
from tagtide.tasks.upkeep import report
from tagtide.topics import Topic
from tagtide.windows import Window
from tagtide.workspace import Workspace

_REPORTED_DAYS = 31
_MOST_WINDOWS_APART, _WINDOWS_A_TASK = 100, 12


@flow(name="replay", flow_run_name="{run.name}", validate_parameters=False)
def replay(
    workspace: Workspace, run: Run, topic: Topic, recording: Recording, events: bool
) -> None:
    windows = list(recording.windows(run.settings.window_length))
    with workspace.store.lingering():
        with progress(f"Replaying {len(windows):,} windows", len(windows)) as advance:
            play = _play if len(windows) <= _MOST_WINDOWS_APART else play_as_one
            size = 1 if play is _play else _WINDOWS_A_TASK
            for first in range(0, len(windows), size):
                play(workspace, run, topic, recording, some := windows[first : first + size])
                advance(len(some))
        summarise_windows(workspace, run, [topic.name], windows[0].start)
        if events:
            days = recording.span.days(run.settings.time_zone)
            process_days(workspace, run.name, days, topics=[topic.name])
            report(workspace, run.name, days[-_REPORTED_DAYS:][0], days[-1])


def _play(
    workspace: Workspace, run: Run, topic: Topic, recording: Recording, windows: list[Window]
) -> None:
    for window in windows:
        sample(workspace, run, recording, window)
        play_topic(workspace, run, topic, recording, window)


@step_task("windows from {windows[0]}")
def play_as_one(
    workspace: Workspace, run: Run, topic: Topic, recording: Recording, windows: list[Window]
) -> None:
    return as_one_task(lambda: _play(workspace, run, topic, recording, windows))
