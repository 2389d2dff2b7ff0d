"""Tracking a window's keywords in a recording."""

import polars as pl

from tagtide.jobs.judging import judge
from tagtide.jobs.observing import window_scope
from tagtide.jobs.runs import Run
from tagtide.keywords import Pacer
from tagtide.sources.recording import Recording
from tagtide.store.steps import Step
from tagtide.tasks.select import last_chosen
from tagtide.tasks.step import cached, step_task
from tagtide.text.matching import in_languages
from tagtide.topics import Topic
from tagtide.windows import Window
from tagtide.workspace import Workspace


@step_task("track {topic.name} {window}")
def track(
    workspace: Workspace, run: Run, topic: Topic, source: Recording, window: Window, selected: str
) -> str:
    """`selected` is the fingerprint of the step that chose the keywords."""
    tracking = run.settings.tracking_for(topic.name)

    def collect() -> dict[str, pl.DataFrame]:
        chosen = last_chosen(workspace, run, topic.name, window)
        assert chosen is not None
        matched = source.filter(window, chosen.selection.keywords)
        matched = matched.filter(in_languages(tracking.languages))
        posts = judge(topic, Pacer(window, tracking.budget, chosen.selection).admit(matched))
        matches = posts.select(
            "source", "created_at", "keywords", "chance", "on_topic", "score", "topic_version",
            post_id="id",
        )  # fmt: skip
        return {"posts": posts, "matches": matches}

    inputs = [selected, source.fingerprint(window), topic.version]
    step = Step("track", window_scope(run, topic.name, window), ["matches"], inputs)
    return cached(workspace, step, collect)
