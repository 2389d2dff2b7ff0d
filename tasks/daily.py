"""The daily flow's tasks. Each takes a batch of one topic's days, and caches every day apart."""

from collections.abc import Sequence
from datetime import date

from prefect.artifacts import create_table_artifact

from tagtide.jobs.daily import EVENTS, LATTICE, PARTITIONS, link_days
from tagtide.jobs.days import Batch, Day, Scope, stale_days, survey
from tagtide.jobs.judging import judge_days
from tagtide.store import LIVE
from tagtide.tasks.step import outcome, step_task
from tagtide.workspace import Workspace

_TOP, _MOST_ROWS = 10, 200


@step_task("survey {scope.topic}")
def survey_days(
    scope: Scope, days: Sequence[date], only_stale: bool, method: str | None
) -> list[Day]:
    """Judge any imported posts, then see what each day holds."""
    judge_days(*scope, days)
    return stale_days(scope, days, method) if only_stale else survey(scope, days)


@step_task("lattice {batch}")
def build_lattices(batch: Batch) -> None:
    return outcome(LATTICE.bring_up_to_date(batch), None)


@step_task("partitions {batch}")
def partition_lattices(batch: Batch) -> None:
    return outcome(PARTITIONS.bring_up_to_date(batch), None)


@step_task("events {batch}")
def group_into_events(batch: Batch) -> None:
    return outcome(EVENTS.bring_up_to_date(batch), None)


@step_task("stories {scope.topic}")
def link_into_stories(scope: Scope) -> None:
    return outcome(link_days(scope), None)


@step_task("summarise events")
def summarise_events(
    workspace: Workspace, run: str, topics: Sequence[str], days: Sequence[date]
) -> None:
    """A table shows labels as they are, where Markdown would render them."""
    top = workspace.store.query(
        "top_events", run=run, topics=list(topics), days=[*days, date.min], top=_TOP
    )
    rows = [
        {
            "day": f"{event['day']}{' (incomplete)' if event['incomplete'] else ''}",
            "topic": event["topic"],
            "rank": event["rank"],
            "event": event["label"] or event["note"],
            "posts": event["size"],
            "story": event["status"],
            "words": ", ".join(event["words"] or ()),
        }
        for event in top.head(_MOST_ROWS).to_dicts()
    ]
    create_table_artifact(
        rows or [{"note": "Every finished day was up to date."}],
        key="events" if run == LIVE else "replayed-events",
        description="Each day's top events, the latest day and the most unusual event first.",
    )
