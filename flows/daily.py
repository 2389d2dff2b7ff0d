"""The daily flow: lattice, partitions, events and stories, for each topic and for all posts."""

from collections.abc import Sequence
from datetime import date

from prefect import flow

from tagtide import demo
from tagtide.choices import EventMethod
from tagtide.errors import TagtideError
from tagtide.faults import TopicFaults
from tagtide.jobs.daily import candidate_days, expired_days
from tagtide.jobs.days import Scope, batches
from tagtide.jobs.topics import topic_names
from tagtide.messages import progress
from tagtide.settings import overridden
from tagtide.store import ALL, LIVE
from tagtide.tasks.daily import (
    build_lattices,
    group_into_events,
    link_into_stories,
    partition_lattices,
    summarise_events,
    survey_days,
)
from tagtide.tasks.upkeep import finish_daily_run, learn
from tagtide.workspace import Workspace


@flow(name="daily")
def daily(workspace: str, day: date | None = None, method: EventMethod | None = None) -> list[date]:
    """Group each topic's posts into events, link them into stories, and write the report.

    Args:
        workspace: The full path of the folder that holds tagtide.toml.
        day: The day to do, in the workspace's time zone. Leave it empty to do every finished day
            that is missing, or that has gained or lost posts.
        method: How posts are grouped. auto reads words and hashtags, and the others partition the
            lattice of hashtags. Leave it empty to use the workspace's setting.
    """
    folder, faults = Workspace(workspace), TopicFaults()
    if day in expired_days(folder, LIVE):
        raise TagtideError(
            f"The posts of {day} are older than retention_days, so its events stay as they are."
        )
    for topic in topic_names(folder, followed_only=True):
        with faults.guard(topic):
            learn(folder, topic)
    days = process_days(folder, LIVE, [day] if day else None, method=method, faults=faults)
    finish_daily_run(folder, days)
    faults.raise_any()
    return days


def process_days(
    workspace: Workspace,
    run: str,
    days: Sequence[date] | None = None,
    *,
    topics: Sequence[str] | None = None,
    method: str | None = None,
    faults: TopicFaults | None = None,
) -> list[date]:
    """Find the days' events, link them, and leave the artifact. Returns the days that it did.

    A topic that fails is noted in `faults`, or with none given, raised after the others are done.
    """
    noted = faults or TopicFaults()
    with workspace.store.lingering():
        done = find_days(workspace, run, days, topics=topics, method=method, faults=noted)
        finish_days(workspace, run, done, topics=topics)
    if faults is None:
        noted.raise_any()
    return done


def find_days(
    workspace: Workspace,
    run: str,
    days: Sequence[date] | None,
    *,
    topics: Sequence[str] | None = None,
    method: str | None = None,
    faults: TopicFaults,
) -> list[date]:
    """The steps that need no other day, so that calls for different days can run side by side."""
    settings = overridden(workspace.settings().events, method=method)
    wanted = candidate_days(workspace, run) if days is None else days
    done: set[date] = set()
    for topic in _with_all(workspace, topics):
        with faults.guard(topic):
            scope = Scope(workspace, run, topic)
            due = survey_days(scope, wanted, days is None, method)
            if not due:
                continue
            with progress(f"Finding the events of {topic!r}", len(due)) as advance:
                for batch in batches(scope, due, settings):
                    build_lattices(batch)
                    partition_lattices(batch)
                    group_into_events(batch)
                    done.update(day.day for day in batch.days)
                    advance(len(batch.days))
    return sorted(done)


def finish_days(
    workspace: Workspace, run: str, days: Sequence[date], *, topics: Sequence[str] | None = None
) -> None:
    """The steps that go through the days in order."""
    names = _with_all(workspace, topics)
    for topic in names:
        link_into_stories(Scope(workspace, run, topic))
    summarise_events(workspace, run, names, days)


def _with_all(workspace: Workspace, topics: Sequence[str] | None) -> list[str]:
    if topics is None:
        topics = [name for name in topic_names(workspace) if name != demo.TOPIC]
    return list(dict.fromkeys([*topics, ALL]))
