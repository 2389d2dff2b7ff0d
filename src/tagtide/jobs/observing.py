"""Reading back what a window showed."""

from collections import OrderedDict
from datetime import datetime, timedelta

import polars as pl

from tagtide.jobs.runs import Run
from tagtide.keywords import MEMORY, Observed
from tagtide.store import Session
from tagtide.windows import Window
from tagtide.workspace import Workspace

# A post that arrives late is filed under the window that it arrived in.
_LATENESS = timedelta(hours=1)
_recent: OrderedDict[tuple[object, ...], Observed] = OrderedDict()


def window_scope(run: Run, topic: str, window: Window) -> dict[str, object]:
    return {"run": run.name, "topic": topic, "window_start": window.start}


def _span(window: Window) -> dict[str, datetime]:
    return {"since": window.start - _LATENESS, "until": window.end + _LATENESS}


def window_sample(session: Session, run: Run, topic: str, window: Window) -> pl.DataFrame:
    return session.query(
        "window_sample",
        sample_run=run.sample_name,
        topic=topic,
        window_start=window.start,
        **_span(window),
    )


def window_matches(session: Session, run: Run, topic: str, window: Window) -> pl.DataFrame:
    return session.query("window_matches", **window_scope(run, topic, window), **_span(window))


def observed(workspace: Workspace, run: Run, topic: str, window: Window, evidence: str) -> Observed:
    """The window's judged posts. Each is kept in memory while selection still looks back on it."""
    key = (workspace.root, run.name, topic, window, evidence)
    if key not in _recent:
        with workspace.store.read() as session:
            sample = window_sample(session, run, topic, window)
            tracked = window_matches(session, run, topic, window)
            keywords = session.rows(
                "select keyword from keywords where run = $run and topic = $topic "
                "and window_start = $window_start order by rank",
                **window_scope(run, topic, window),
            )
        _recent[key] = Observed(
            window,
            sample.drop_nulls("on_topic"),
            tracked.drop_nulls("on_topic"),
            [keyword for (keyword,) in keywords],
        )
        if len(_recent) > 2 * MEMORY:
            _recent.popitem(last=False)
    _recent.move_to_end(key)
    return _recent[key]
