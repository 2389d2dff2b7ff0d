"""What makes a function one of our Prefect tasks: its retries and its cache."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar, cast

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.context import TaskRunContext
from prefect.states import Completed

from tagtide.errors import PassingFault
from tagtide.store import Session
from tagtide.store.steps import Rows, Step
from tagtide.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R")
RETRY_SECONDS: list[float] = [1, 5, 30, 120]

_folded: ContextVar[list[object] | None] = ContextVar("folded", default=None)


def _is_passing(_task: Any, _run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, PassingFault)


class _StepTask(Task[P, R]):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if (folded := _folded.get()) is not None:
            folded.append(result := self.fn(*args, **kwargs))
            return result.data if isinstance(result, State) else result
        # Prefect takes a returned state as the task's own, but leaves it wrapped round the value.
        result = super().__call__(*args, **kwargs)
        is_wrapped = isinstance(result, State) and not kwargs.get("return_state")
        return result.result() if is_wrapped else result


def step_task(run_name: str) -> Callable[[Callable[P, R]], Task[P, R]]:
    """A task that is retried on passing faults only. `run_name` may hold `{parameter}`s."""

    def decorate(function: Callable[P, R]) -> Task[P, R]:
        return _StepTask(
            function,
            task_run_name=run_name,
            # The fingerprints in the store are the cache, so that it moves with the workspace.
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=len(RETRY_SECONDS),
            retry_delay_seconds=RETRY_SECONDS,
            retry_condition_fn=_is_passing,
        )

    return decorate


def cached(
    workspace: Workspace,
    step: Step,
    compute: Callable[[], Rows],
    also: Callable[[Session, Rows], object] | None = None,
) -> str:
    """A task ends with `return cached(...)`, and its caller gets the step's fingerprint."""
    return outcome(step.bring_up_to_date(workspace.store, compute, also), step.fingerprint)


def outcome(computed: bool, value: R) -> R:
    """What a task returns, so that Prefect shows it as Cached if it had nothing to compute."""
    if computed or not TaskRunContext.get():
        return value
    return cast(R, Completed(name="Cached", data=value))


def as_one_task(steps: Callable[[], object]) -> None:
    """Run many small steps inside the calling task, since Prefect's records would cost as much.

    Each is still cached and committed by itself. The task ends with `return as_one_task(...)`.
    """
    results: list[object] = []
    token = _folded.set(results)
    try:
        steps()
    finally:
        _folded.reset(token)
    return outcome(not all(isinstance(result, State) for result in results), None)
