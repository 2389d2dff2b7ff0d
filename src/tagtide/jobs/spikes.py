"""Noticing that a topic has suddenly grown, and what about."""

from datetime import datetime
from itertools import groupby
from statistics import median, quantiles

import numpy as np
import polars as pl

from tagtide.jobs.observing import window_matches
from tagtide.jobs.runs import Run
from tagtide.jobs.status import Problem
from tagtide.text.index import index_words
from tagtide.windows import Window
from tagtide.workspace import Workspace

_USUAL_WINDOWS = 168
_FEWEST_WINDOWS = 3
_FEWEST_POSTS = 20
_SHOWN_WORDS, _SHOWN_POSTS = 6, 3


def spikes(workspace: Workspace, now: datetime) -> list[Problem]:
    """The topics whose latest window is far above their usual ones."""
    run, found = Run(workspace.settings()), []
    with workspace.store.read() as session:
        windows = session.records("latest_windows", count=_USUAL_WINDOWS + 1)
    for topic, rows in groupby(windows, key=lambda row: row["topic"]):
        *before, last = rows
        window = Window(last["window_start"], last["window_end"])
        before = [r for r in before if r["window_end"] - r["window_start"] == window.length]
        if len(before) < _FEWEST_WINDOWS or now > window.shifted(_USUAL_WINDOWS).end:
            continue
        usual = [_volume(row) for row in before]
        # A topic that is busy every evening is not spiking every evening.
        bar = max(
            run.settings.alerts.spike_factor * median(usual),
            quantiles(usual, n=10, method="inclusive")[-1],
        )
        if last["on_topic"] >= _FEWEST_POSTS and _volume(last) > bar:
            headline = (
                f"Spike on {topic!r}: about {_volume(last):,.0f} posts in the window from "
                f"{window} UTC, against a usual {median(usual):,.0f}."
            )
            behind = _behind(workspace, run, topic, window)
            found.append(Problem(f"spike:{topic}", f"{headline}\n{behind}"))
    return found


def _volume(window: dict[str, float]) -> float:
    """On-topic posts that matched, with those that the budget left out."""
    recall, capped = window["recall"], window["lost_to_budget"]
    return window["on_topic"] * (1 + capped / recall if recall and capped else 1)


def _behind(workspace: Workspace, run: Run, topic: str, window: Window) -> str:
    """The words that gained most on the window before, and the posts that hold most of them."""
    with workspace.store.read() as session:
        now, before = (
            window_matches(session, run, topic, span).filter("on_topic")
            for span in (window, window.shifted(-1))
        )
    posts = pl.concat([now, before])
    vocabulary, matrix = index_words(posts["text"], posts["lang"])
    gain = matrix[: now.height].sum(axis=0) - matrix[now.height :].sum(axis=0)
    top = np.argsort(-gain, kind="stable")[:_SHOWN_WORDS]
    examples = (
        now.with_columns(fit=matrix[: now.height][:, top].sum(axis=1))
        .sort("fit", descending=True, maintain_order=True)
        .unique("text", maintain_order=True)["text"]
        .head(_SHOWN_POSTS)
    )
    lines = [f"- {' '.join(text.split())[:280]}" for text in examples]
    return "\n".join([f"Words: {', '.join(vocabulary.gather(top))}", *lines])
