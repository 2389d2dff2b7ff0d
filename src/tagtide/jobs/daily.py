"""The daily steps: each turns one topic's day into the rows of its tables."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from tagtide.events.corpus import Corpus, lattice_options
from tagtide.events.finding import events_in, why_no_events
from tagtide.events.stories import link_stories
from tagtide.jobs.days import Batch, Day, Scope, days_of_run, first_kept_day
from tagtide.lattice import edges_frame, nodes_frame
from tagtide.settings.events import EventSettings
from tagtide.store import LIVE
from tagtide.store.batches import commit_all, unfinished
from tagtide.store.steps import Rows, Step, digest
from tagtide.workspace import Workspace


class DailyStep(NamedTuple):
    """`settings` gives the part of the settings on which the rows depend."""

    name: str
    tables: Sequence[str]
    settings: Callable[[EventSettings], object]
    rows: Callable[[Corpus, Day], Rows]

    def bring_up_to_date(self, batch: Batch) -> bool:
        """Compute and commit the days that are not done, and say whether there were any."""
        workspace, run, topic = batch.scope
        settings = [batch.settings.stop_tags, self.settings(batch.settings)]
        steps = [
            Step(
                self.name,
                {"run": run, "topic": topic, "day": d.day},
                self.tables,
                [d.evidence, settings],
            )
            for d in batch.days
        ]
        with workspace.store.read() as session:
            due = unfinished(session, steps)
        if due:
            days = [day for day, step in zip(batch.days, steps, strict=True) if step in due]
            rows = [self.rows(batch.corpus(day), day) for day in days]
            with workspace.store.write() as session:
                commit_all(session, due, rows)
        return bool(due)


def _lattice_rows(corpus: Corpus, _: Day) -> Rows:
    if not corpus.lattice.nodes:
        return {}
    nodes = nodes_frame(corpus.lattice)
    return {
        "tagsets": nodes.filter(corpus.lattice.sizes > 0),
        "lattice_nodes": nodes,
        "lattice_edges": edges_frame(corpus.lattice),
    }


def _partition_settings(settings: EventSettings) -> dict[str, object]:
    methods = sorted({"amsp", "mst", settings.method} - {"auto"})
    return {method: lattice_options(settings, method) for method in methods}


def _partition_rows(corpus: Corpus, _: Day) -> Rows:
    if not corpus.lattice.nodes:
        return {}
    parts, nodes = [], []
    for method in _partition_settings(corpus.settings):
        found, name = corpus.partition(method), pl.lit(method).alias("method")
        parts.append(found.parts.select(name, "rank", "label", "size", "nodes", "weight"))
        part = found.part_of_node
        node = np.flatnonzero((part >= 0) & (part < found.partitions.height)).astype(np.int32)
        nodes.append(pl.DataFrame({"rank": part[node] + 1, "node": node}).with_columns(name))
    return {"partitions": pl.concat(parts), "partition_nodes": pl.concat(nodes)}


def _event_rows(corpus: Corpus, day: Day) -> Rows:
    posts = corpus.posts
    found = events_in(corpus, day.span, day.is_watched)
    tagged = int(corpus.tagsets.sizes.sum())
    notes = [why_no_events(corpus, found.method)] if found.events.is_empty() else found.notes
    if posts.height and not tagged and found.method == "auto":
        notes.append("No post has a hashtag, so the lattice is empty and only words were used.")
    summary = {
        "method": found.method,
        "posts": posts.height,
        "tagged": tagged,
        "placed": found.posts.height,
        "events": found.events.height,
        "volume": round(
            float(posts["weight"].cast(float).sum() if "weight" in posts else len(posts)), 1
        ),
        "at_least": day.at_least,
        "incomplete": day.incomplete,
        "note": pl.Series([" ".join(notes) or None], dtype=pl.String),
        "evidence": day.evidence,
    }
    if found.events.is_empty():
        return {"days": pl.DataFrame(summary)}
    keys = corpus.details(found.posts["row"].to_numpy(), "source", "id").rename({"id": "post_id"})
    return {
        "days": pl.DataFrame(summary),
        "events": found.events.with_columns(rank="event", at_least=day.at_least),
        "event_posts": found.posts.drop("row").hstack(keys),
    }


LATTICE = DailyStep(
    "lattice", ("tagsets", "lattice_nodes", "lattice_edges"), lambda _: None, _lattice_rows
)
PARTITIONS = DailyStep(
    "partitions", ("partitions", "partition_nodes"), _partition_settings, _partition_rows
)
EVENTS = DailyStep(
    "events", ("days", "events", "event_posts"), EventSettings.model_dump, _event_rows
)


def link_days(scope: Scope) -> bool:
    """Link all of a topic's days into stories, unless they are, and say whether they were not."""
    store, key = scope.workspace.store, {"run": scope.run, "topic": scope.topic}
    with store.read() as session:
        step = Step("stories", key, ["stories"], [digest(session, "days", **key)])
        [(unlinked,)] = session.rows(
            "select count(*) from events where run = $run and topic = $topic and story is null",
            **key,
        )
        if not unlinked and step.is_done(session):
            return False
        days = session.frame("select day from days where run = $run and topic = $topic", **key)
        events = session.frame(
            "select day, event, label, size, volume, strength, terms from events "
            "where run = $run and topic = $topic",
            **key,
        )
    linked = link_stories(days["day"].sort().to_list(), events)
    with store.write() as session:
        step.commit(session, {"stories": linked.drop("usual", "rank")})
        session.apply("set_stories", linked=linked, **key)
    return True


def candidate_days(workspace: Workspace, run: str) -> list[date]:
    """The run's finished days, and those that it once had, except any whose posts have expired."""
    days = sorted({*days_of_run(workspace, run), *_stored_days(workspace, run)})
    end = workspace.today() if run == LIVE else date.max
    expired = expired_days(workspace, run)
    return [day for day in days if day < end and day not in expired]


def expired_days(workspace: Workspace, run: str) -> set[date]:
    """Days whose events have outlived their posts, and would be lost if they were done again."""
    first = first_kept_day(workspace) if run == LIVE else date.min
    return {day for day in _stored_days(workspace, run) if day < first}


def _stored_days(workspace: Workspace, run: str) -> list[date]:
    with workspace.store.read() as session:
        rows = session.rows("select distinct day from days where run = $run", run=run)
    return [day for (day,) in rows]
