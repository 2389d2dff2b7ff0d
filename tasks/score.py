"""Counting what a window caught, and estimating what it missed."""

from tagtide.jobs.runs import Run
from tagtide.jobs.scoring import Scoring
from tagtide.sources.recording import Recording
from tagtide.tasks.step import cached, step_task
from tagtide.topics import Topic
from tagtide.windows import Window
from tagtide.workspace import Workspace


@step_task("score {topic.name} {window}")
def score(
    workspace: Workspace, run: Run, topic: Topic, window: Window, recording: Recording | None = None
) -> str:
    scoring = Scoring(workspace, run, topic, window, recording)
    return cached(workspace, scoring.step, scoring.rows, also=scoring.record_yields)
