"""Choosing a window's keywords from what was seen before it."""

import json
from datetime import datetime
from typing import NamedTuple

import polars as pl

from tagtide.collector import collector_health, tags_only
from tagtide.jobs.observing import observed, window_scope
from tagtide.jobs.runs import Run
from tagtide.jobs.selecting import keywords_for
from tagtide.keywords import MEMORY, MEMORY_POSTS, Selection
from tagtide.settings import Tracking
from tagtide.store import LIVE
from tagtide.store.steps import Step, fingerprint
from tagtide.tasks.step import cached, step_task
from tagtide.topics import Topic
from tagtide.windows import Window
from tagtide.workspace import Workspace


class Chosen(NamedTuple):
    window_start: datetime
    chosen_for: datetime
    selection: Selection
    rules: str


def last_chosen(workspace: Workspace, run: Run, topic: str, window: Window) -> Chosen | None:
    """The keywords of this window, else of the latest one before it."""
    with workspace.store.read() as session:
        found = session.apply("last_selection", **window_scope(run, topic, window))
    if not found:
        return None
    window_start, chosen_for, detail, rules = found[0]
    return Chosen(window_start, chosen_for, Selection.from_dict(json.loads(detail)), rules)


@step_task("select {topic.name} {window}")
def select(workspace: Workspace, run: Run, topic: Topic, window: Window) -> str:
    tracking = run.settings.tracking_for(topic.name)
    if run.name == LIVE and (refused := collector_health(workspace).refused):
        # A keyword that the platform refuses would only take another's place.
        tracking = tracking.model_copy(update={"ban": (*tracking.ban, *sorted(refused))})
    only_tags = tags_only(run.settings)
    rules = fingerprint(tracking.model_dump(), topic.fingerprint, only_tags, window.length)
    scope = window_scope(run, topic.name, window)
    with workspace.store.read() as session:
        seconds = window.length.total_seconds()
        past = session.apply(
            "past_windows", **scope, seconds=seconds, memory=MEMORY, memory_posts=MEMORY_POSTS
        )[::-1]

    def choose() -> dict[str, pl.DataFrame]:
        if tracking.reselect_every > 1:
            last = last_chosen(workspace, run, topic.name, window.shifted(-1))
            stale = window.shifted(-tracking.reselect_every).start
            if last and last.rules == rules and last.chosen_for > stale:
                return _rows(tracking, window, last)
        seen = [
            observed(workspace, run, topic.name, Window(start, start + window.length), evidence)
            for start, evidence in past
        ]
        selection = keywords_for(topic, tracking, seen, only_tags)
        return _rows(tracking, window, Chosen(window.start, window.start, selection, rules))

    step = Step("select", scope, ["keywords", "selections"], [rules, past])
    # The new keywords have no yields yet, so the window must be scored again.
    return cached(
        workspace, step, choose, also=lambda session, _: session.delete("windows", **scope)
    )


@step_task("keep keywords {topic} {window}")
def keep_keywords(
    workspace: Workspace, run: Run, topic: str, window: Window, budget: int | None
) -> str:
    """Record that the collector went on with the last keywords, having been given no new ones."""
    tracking = run.settings.tracking_for(topic).model_copy(update={"budget": budget})
    last = last_chosen(workspace, run, topic, window)
    step = Step("select", window_scope(run, topic, window), ["keywords", "selections"], [budget])
    return cached(workspace, step, lambda: _rows(tracking, window, last) if last else {})


def _rows(tracking: Tracking, window: Window, chosen: Chosen) -> dict[str, pl.DataFrame]:
    summary = {
        "window_end": window.end,
        "method": tracking.method,
        "max_keywords": tracking.max_keywords,
        "budget": tracking.budget,
        "expected_matches": chosen.selection.expected_matches,
        "chosen_for": chosen.chosen_for,
        "detail": json.dumps(chosen.selection.to_dict()),
        "rules": chosen.rules,
    }
    keywords = chosen.selection.frame.select("keyword", "expected_posts", "expected_on_topic")
    return {"keywords": keywords.with_row_index("rank", 1), "selections": pl.DataFrame([summary])}
