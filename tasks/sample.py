"""Drawing a window's sample, and giving each topic's verdict on it."""

import polars as pl

from tagtide.jobs.judging import judge
from tagtide.jobs.observing import window_matches, window_sample, window_scope
from tagtide.jobs.runs import Run
from tagtide.sampling import draw_sample
from tagtide.sources.recording import Recording
from tagtide.store.steps import Step, digest
from tagtide.tasks.step import cached, step_task
from tagtide.topics import Topic
from tagtide.windows import Window
from tagtide.workspace import Workspace


@step_task("sample {window}")
def sample(workspace: Workspace, run: Run, source: Recording, window: Window) -> str:
    """A live source's sample comes through the collector instead, on its one connection."""
    sampling = run.settings.sampling

    def draw() -> dict[str, pl.DataFrame]:
        posts = draw_sample(source, window, sampling)
        return {
            "posts": posts,
            "samples": posts.select("source", "created_at", "weight", post_id="id"),
        }

    scope = {"run": run.sample_name, "window_start": window.start}
    inputs = [window.end, source.fingerprint(window), sampling.rate, sampling.sampler]
    return cached(workspace, Step("sample", scope, ["samples"], inputs), draw)


@step_task("judge {topic.name} {window}")
def judge_sample(workspace: Workspace, run: Run, topic: Topic, window: Window) -> str:
    def classify() -> dict[str, pl.DataFrame]:
        with workspace.store.read() as session:
            posts = window_sample(session, run, topic.name, window)
        verdicts = judge(topic, posts).select(
            "source", "created_at", "on_topic", "score", "topic_version", post_id="id"
        )
        return {"verdicts": verdicts}

    scope = {"run": run.sample_name, "window_start": window.start}
    with workspace.store.read() as session:
        inputs = [digest(session, "samples", **scope), topic.fingerprint, topic.version]
    step = Step("judge", scope | {"topic": topic.name}, ["verdicts"], inputs)
    return cached(workspace, step, classify)


@step_task("judge matches {topic.name} {window}")
def judge_matches(workspace: Workspace, run: Run, topic: Topic, window: Window) -> int:
    """Judge the matches that were stored while the topic's classifier was failing."""
    with workspace.store.read() as session:
        waiting = window_matches(session, run, topic.name, window).filter(
            pl.col("on_topic").is_null()
        )
    if waiting.height:
        judged, scope = judge(topic, waiting), window_scope(run, topic.name, window)
        since, until = judged["created_at"].gather([0, -1])
        with workspace.store.write() as session:
            session.apply("record_match_verdicts", judged=judged, **scope)
            session.apply("drop_rejected_matches", **scope)
            session.apply("drop_unused_posts", judged=judged, since=since, until=until)
    return waiting.height
