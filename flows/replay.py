"""A recording, played through the hourly steps and then the daily ones."""

from prefect import flow

from tagtide.flows.daily import process_days
from tagtide.flows.playback import play_topic
from tagtide.jobs.runs import Run
from tagtide.messages import progress
from tagtide.sources.recording import Recording
from tagtide.tasks.sample import sample
from tagtide.tasks.summarise import summarise_windows
from tagtide.tasks.upkeep import report
from tagtide.topics import Topic
from tagtide.workspace import Workspace

_REPORTED_DAYS = 31


@flow(name="replay", flow_run_name="{run.name}", validate_parameters=False)
def replay(
    workspace: Workspace, run: Run, topic: Topic, recording: Recording, events: bool
) -> None:
    windows = list(recording.windows(run.settings.window_length))
    with workspace.store.lingering():
        with progress(f"Replaying {len(windows):,} windows", len(windows)) as advance:
            for window in windows:
                sample(workspace, run, recording, window)
                play_topic(workspace, run, topic, recording, window)
                advance(1)
        summarise_windows(workspace, run, [topic.name], windows[0].start)
        if events:
            days = recording.span.days(run.settings.time_zone)
            process_days(workspace, run.name, days, topics=[topic.name])
            report(workspace, run.name, days[-_REPORTED_DAYS:][0], days[-1])
