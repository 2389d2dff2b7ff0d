"""Importing an archive and finding its days' events, in parallel."""

import os
from datetime import date
from pathlib import Path
from typing import Any

from prefect import flow
from prefect.futures import as_completed
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from tagtide.errors import TagtideError
from tagtide.faults import TopicFaults
from tagtide.flows.daily import find_days, finish_days
from tagtide.jobs.daily import candidate_days
from tagtide.messages import progress
from tagtide.readers import ColumnNames
from tagtide.store import LIVE
from tagtide.tasks.archive import import_file
from tagtide.tasks.step import step_task
from tagtide.workspace import Workspace

# Small days share a transaction, and a lost worker costs no more than this.
_MOST_DAYS_A_TASK = 16
_TASKS_WANTED = 8


def task_runner(dask: str | None) -> TaskRunner[Any]:
    if dask is None:
        return ThreadPoolTaskRunner(max_workers=min(os.cpu_count() or 1, 4))
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise TagtideError(
            '--dask needs an extra. In a clone, run: pip install ".[dask]"'
        ) from None
    runner: TaskRunner[Any] = DaskTaskRunner(address=dask, client_kwargs={"timeout": 15})
    return runner


@flow(name="backfill", validate_parameters=False)
def backfill(
    workspace: Workspace,
    files: dict[Path, bool],
    columns: ColumnNames | None,
    first: date,
    last: date,
    method: str | None,
) -> list[date]:
    """Each finished step is in the store, so a second run picks up where the first stopped."""
    for path, was_named in files.items():
        import_file(workspace, path, was_named, columns)
    days = [day for day in candidate_days(workspace, LIVE) if first <= day <= last]
    if not days:
        raise TagtideError("No finished day in that range has posts. Give files, or a wider range.")
    size = min(_MOST_DAYS_A_TASK, -(-len(days) // _TASKS_WANTED))
    shares = [days[start : start + size] for start in range(0, len(days), size)]
    faults = TopicFaults()
    with progress(f"Finding the events of {len(days):,} days", len(shares)) as advance:
        for finished in as_completed([find_share.submit(workspace, s, method) for s in shares]):
            faults.causes |= finished.result()
            advance(1)
    with workspace.store.lingering():
        finish_days(workspace, LIVE, days)
    faults.raise_any()
    return days


@step_task("days from {days[0]}")
def find_share(workspace: Workspace, days: list[date], method: str | None) -> dict[str, str]:
    """Classify some days' posts and find their events. Returns the topics that failed."""
    faults = TopicFaults()
    find_days(workspace, LIVE, days, method=method, faults=faults)
    return faults.causes
