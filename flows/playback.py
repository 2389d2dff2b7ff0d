"""The hourly steps for one window of a recording."""

from tagtide.jobs.runs import Run
from tagtide.sources.recording import Recording
from tagtide.tasks.sample import judge_sample
from tagtide.tasks.score import score
from tagtide.tasks.select import select
from tagtide.tasks.track import track
from tagtide.text.matching import in_languages
from tagtide.topics import Topic
from tagtide.windows import Window
from tagtide.workspace import Workspace


def play_topic(
    workspace: Workspace, run: Run, topic: Topic, recording: Recording, window: Window
) -> None:
    """The window's own sample scores its keywords, and never chooses them."""
    selected = select(workspace, run, topic, window)
    # The true recall needs every post's verdict, and the matches and the sample are among them.
    languages = run.settings.tracking_for(topic.name).languages
    topic = topic.knowing(recording.everything(window).filter(in_languages(languages))["text"])
    track(workspace, run, topic, recording, window, selected)
    judge_sample(workspace, run, topic, window)
    score(workspace, run, topic, window, recording)
