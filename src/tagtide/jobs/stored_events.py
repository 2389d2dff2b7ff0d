"""One topic's day in a workspace, with the events that the daily flow stored for it."""

from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from tagtide.errors import TagtideError
from tagtide.events.corpus import Corpus
from tagtide.events.finding import Found
from tagtide.jobs.days import Batch, Day, Scope, days_of_run, first_kept_day, survey
from tagtide.jobs.judging import judge_days
from tagtide.settings.events import EventSettings
from tagtide.store import ALL, LIVE
from tagtide.store.runs import resolve_run
from tagtide.workspace import Workspace

_THAT_DAY = "where run = $run and topic = $topic and day = $day"


class StoredDay(NamedTuple):
    """`found` numbers the stored events by rank. It is None if they must be found afresh."""

    corpus: Corpus
    day: Day
    notes: list[str]
    found: Found | None


def stored_day(
    workspace: Workspace,
    run: str | None,
    topic: str | None,
    day: date | None,
    settings: EventSettings,
    use_stored: bool,
) -> StoredDay:
    """By default: the only topic, or else all posts, on the latest day with events or posts."""
    with workspace.store.read() as session:
        run = resolve_run(session, run)
        done = session.frame("select topic, day, events from days where run = $run", run=run)
        defined = [name for name, *_ in session.apply("current_topics")]
    own = set(done["topic"]) - {ALL} or set(defined)
    topic = topic or (own.pop() if len(own) == 1 else ALL)
    if topic not in (known := sorted({ALL, *defined, *done["topic"]})):
        raise TagtideError(f"There is no topic {topic!r}. Choose from: {', '.join(known)}.")
    if day is None:
        days = done.filter(pl.col("events") > 0, topic=topic)["day"].to_list()
        day = max(days or days_of_run(workspace, run), default=None)
    if day is None:
        raise TagtideError("The workspace has no dated posts yet. Give a FILE, or import one.")
    scope = Scope(workspace, run, topic)
    if topic in defined and done.filter(topic=topic, day=day).is_empty():
        judge_days(*scope, [day])
    [held] = survey(scope, [day])
    corpus = Batch(scope, [held], settings).corpus(held)
    found = _stored(scope, held, corpus) if use_stored else None
    notes = [f"Topic {topic!r} on {day}" + ("." if run == LIVE else f", in the run {run}.")]
    if held.at_least:
        why = "The day is incomplete" if held.incomplete else "Part of the day has no sample"
        notes.append(f"{why}, so volumes are at least as shown.")
    if use_stored and not found and run == LIVE and day < workspace.today():
        notes.append(
            "Its stored events are missing or out of date. `tagtide run daily` makes them."
        )
    return StoredDay(corpus, held, notes, found)


def _stored(scope: Scope, held: Day, corpus: Corpus) -> Found | None:
    key = {"run": scope.run, "topic": scope.topic, "day": held.day}
    has_expired = held.day < first_kept_day(scope.workspace)
    with scope.workspace.store.read() as session:
        day = session.rows(f"select method, evidence, note, events from days {_THAT_DAY}", **key)
        if not day or (day[0][1] != held.evidence and not has_expired):
            return None
        events = session.frame(f"from events {_THAT_DAY} order by rank", **key)
        placed = session.frame(
            f"select source, post_id as id, event, example from event_posts {_THAT_DAY}", **key
        )
    keys = corpus.details(np.arange(corpus.posts.height), "source", "id").with_row_index("row")
    posts = placed.join(keys, on=["source", "id"]).join(events["event", "rank"], on="event")
    method, _, note, count = day[0]
    return Found(
        method,
        events.with_columns(event="rank"),
        posts.select("row", "example", event="rank"),
        [note] if note and count else [],
    )
