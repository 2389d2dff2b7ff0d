"""What makes a function one of our Prefect tasks: its retries and its cache."""

from collections.abc import Callable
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


def _is_passing(_task: Any, _run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, PassingFault)


class _StepTask(Task[P, R]):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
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
    """A task ends with `return cached(...)`, and its caller gets the step's fingerprint.

    Prefect shows a step that was already done as Cached.
    """
    if step.bring_up_to_date(workspace.store, compute, also) or not TaskRunContext.get():
        return step.fingerprint
    return cast(str, Completed(name="Cached", data=step.fingerprint))
