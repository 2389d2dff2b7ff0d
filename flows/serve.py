"""Running both schedules until told to stop."""

import asyncio
import os
import signal
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from pkgutil import resolve_name
from typing import Any
from uuid import UUID

from prefect.client.orchestration import PrefectClient, get_client
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.client.schemas.objects import State
from prefect.client.schemas.responses import DeploymentResponse
from prefect.exceptions import ObjectNotFound
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.states import Crashed
from prefect.types.entrypoint import EntrypointType

from tagtide.collector import collector_health
from tagtide.flows.schedules import deployments
from tagtide.jobs.alerts import send_alerts
from tagtide.jobs.runs import live_run, live_settings
from tagtide.messages import say
from tagtide.store.steps import fingerprint
from tagtide.workspace import Workspace

_WATCH_SECONDS = 10
_RESTART_SECONDS = 120
_ALERT_SECONDS = 60


async def serve_schedules(workspace: Workspace, ready: str) -> None:
    """`ready` is printed once the deployments exist."""
    runner = Runner("tagtide", query_seconds=2, pause_on_shutdown=False)
    async with get_client() as client:
        settings = workspace.settings()
        ids = {
            wanted["name"]: await _deploy(client, runner, workspace, wanted)
            for wanted in deployments(str(workspace.root), settings.time_zone)
        }
        await _clear_leftovers(client, list(ids.values()))
        polling = asyncio.create_task(runner.start())
        while not runner.started and not polling.done():
            await asyncio.sleep(0.05)
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        polling.add_done_callback(lambda _: stop.set())
        print(ready, flush=True)
        await _start_run(client, ids["daily"], {})
        watchers = [
            asyncio.create_task(_keep_collecting(client, workspace, ids["hourly"])),
            asyncio.create_task(_keep_alerting(workspace)),
        ]
        await stop.wait()
        say("Stopping. The next start picks up where this one ends.")
        for watcher in watchers:
            watcher.cancel()
        if not polling.done():
            await runner.astop()
        await polling


async def _deploy(
    client: PrefectClient, runner: Runner, workspace: Workspace, wanted: dict[str, Any]
) -> UUID:
    """What the user paused or rescheduled in the UI stays so."""
    flow, name = resolve_name(wanted["entrypoint"]), wanted["name"]
    old = await _existing(client, f"{flow.name}/{name}")
    is_shared = "PREFECT_API_URL" in os.environ
    if old and is_shared and old.parameters.get("workspace") != str(workspace.root):
        name = f"{name}-{fingerprint(workspace.root)[:6]}"
        old = await _existing(client, f"{flow.name}/{name}")
    schedules: list[Any] = [
        Cron(s["cron"], timezone=s["timezone"], slug=s["slug"], parameters=s.get("parameters"))
        for s in wanted["schedules"]
    ]
    if old:
        schedules = [
            s.model_dump(include={"schedule", "active", "slug", "parameters"})
            for s in old.schedules
        ]
    deployment = await flow.ato_deployment(
        name,
        schedules=schedules,
        paused=bool(old and old.paused),
        parameters=(old.parameters if old else {}) | wanted["parameters"],
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    return await runner.aadd_deployment(deployment)


async def _existing(client: PrefectClient, name: str) -> DeploymentResponse | None:
    try:
        return await client.read_deployment_by_name(name)
    except ObjectNotFound:
        return None


async def _clear_leftovers(client: PrefectClient, deployment_ids: list[UUID]) -> None:
    """One new run catches up on all that overdue runs would, and a killed run is not running."""
    states = {"type": {"any_": ["SCHEDULED", "PENDING", "RUNNING", "CANCELLING"]}}
    runs = await client.read_flow_runs(
        deployment_filter=DeploymentFilter.model_validate({"id": {"any_": deployment_ids}}),
        flow_run_filter=FlowRunFilter.model_validate(
            {"state": states, "expected_start_time": {"before_": datetime.now(UTC)}}
        ),
    )
    for run in runs:
        if run.state and not run.state.is_scheduled():
            ended: State[Any] = Crashed(message="tagtide serve was cut off during this run.")
            await client.set_flow_run_state(run.id, ended, force=True)
        elif run.auto_scheduled:
            await client.delete_flow_run(run.id)


async def _start_run(
    client: PrefectClient, deployment_id: UUID, parameters: dict[str, Any]
) -> bool:
    """Start a run now, unless the user has switched the schedule off."""
    deployment = await client.read_deployment(deployment_id)
    if deployment.paused or not any(schedule.active for schedule in deployment.schedules):
        return False
    await client.create_flow_run_from_deployment(deployment_id, parameters=parameters)
    return True


async def _keep_collecting(client: PrefectClient, workspace: Workspace, hourly: UUID) -> None:
    """At the start, after sleep and after a crash, collection does not wait for the next hour."""
    has_started, was_idle = False, True

    async def check() -> None:
        nonlocal has_started, was_idle
        # One run hands over to the next within seconds, so idleness must be seen twice.
        is_idle = not workspace.is_locked("collector")
        is_due, was_idle = is_idle and was_idle, is_idle
        if not is_due or (has_started and collector_health(workspace).is_final):
            return
        source = live_settings(workspace).source
        if has_started and source and source.path:
            return
        if await asyncio.to_thread(workspace.store.is_free):
            await asyncio.to_thread(live_run, workspace)
        if await _start_run(client, hourly, {"whole_hour": True}):
            say("Collecting. `tagtide status` shows how it goes.")
            has_started = True
            await asyncio.sleep(_RESTART_SECONDS)

    await _repeat(check, _WATCH_SECONDS)


async def _keep_alerting(workspace: Workspace) -> None:
    """From here, and not only from the flows, since silence may mean that no flow runs."""
    await asyncio.sleep(_ALERT_SECONDS)
    await _repeat(lambda: asyncio.to_thread(send_alerts, workspace), _ALERT_SECONDS)


async def _repeat(action: Callable[[], Awaitable[object]], seconds: float) -> None:
    """A watcher outlives every fault, and tells of each new one."""
    last_fault = ""
    while True:
        try:
            await action()
            last_fault = ""
        except Exception as error:
            if str(error) != last_fault:
                say(last_fault := str(error))
        await asyncio.sleep(seconds)
