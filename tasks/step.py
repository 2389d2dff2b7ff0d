"""What makes a function one of our Prefect tasks: its retries and its cache."""

from collections.abc import Callable, Mapping
from typing import Any, ParamSpec, TypeVar, cast

import polars as pl
from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.context import TaskRunContext
from prefect.states import Completed

from tagtide.errors import PassingFault
from tagtide.store.steps import Step
from tagtide.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R")
RETRY_SECONDS: list[float] = [1, 5, 30, 120]


def _is_passing(_task: Any, _run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, PassingFault)


def step_task(run_name: str) -> Callable[[Callable[P, R]], Task[P, R]]:
    """A task that is retried on passing faults only. `run_name` may hold `{parameter}`s."""

    def decorate(function: Callable[P, R]) -> Task[P, R]:
        return task(
            task_run_name=run_name,
            # The fingerprints in the store are the cache, so that it moves with the workspace.
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=len(RETRY_SECONDS),
            retry_delay_seconds=RETRY_SECONDS,
            retry_condition_fn=_is_passing,
        )(function)

    return decorate


def cached(
    workspace: Workspace, step: Step, compute: Callable[[], Mapping[str, pl.DataFrame]]
) -> str:
    """Compute and commit a step's rows unless it is done. A task ends with `return cached(...)`.

    The task's caller gets the step's fingerprint, and Prefect shows a skipped step as Cached.
    """
    with workspace.store.read() as session:
        done = step.is_done(session)
    if done and TaskRunContext.get():
        # Prefect takes a returned state as the task's own, and hands the caller its data.
        return cast(str, Completed(name="Cached", data=step.fingerprint))
    if not done:
        rows = compute()
        with workspace.store.write() as session:
            step.commit(session, rows)
    return step.fingerprint
