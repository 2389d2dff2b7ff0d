"""The hourly steps around a live stream.

The collector runs in its own thread and never waits for the database. Beside it, this loop loads
what it gathered, scores the windows that have ended, and publishes the next keywords.
"""

import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from tagtide.collector import collected_until
from tagtide.errors import PassingFault
from tagtide.faults import TopicFaults
from tagtide.flows.settle import settle
from tagtide.jobs.runs import live_run
from tagtide.plan import published
from tagtide.tasks.collect import collect, drain
from tagtide.windows import Window
from tagtide.workspace import Workspace

_HOUR = timedelta(hours=1)
_DRAIN_SECONDS = 30
_POLL_SECONDS = 0.25


def follow_stream(
    workspace: Workspace, start: datetime, length: str | None, whole_hour: bool, faults: TopicFaults
) -> datetime:
    """Collect to the end of the window or of the hour. Returns where the stream was picked up."""
    resumed = collected_until(workspace) or start
    hour_end = Window.containing(start, _HOUR).end
    stop = threading.Event()
    try:
        while True:
            window = _window_at(workspace, start, length)
            span = Window(window.start, min(window.end, hour_end))
            _collect_window(workspace, window, span, length, faults, stop)
            start = max(span.end, datetime.now(UTC))
            if not whole_hour or start >= hour_end:
                break
    finally:
        stop.set()
        if workspace.store.is_free():
            with suppress(PassingFault):
                settle(workspace, None, length, faults)
    return min(resumed, window.start)


def _collect_window(
    workspace: Workspace,
    window: Window,
    span: Window,
    length: str | None,
    faults: TopicFaults,
    stop: threading.Event,
) -> None:
    collecting = collect.submit(workspace, span, stop)
    next_drain = time.monotonic() + _DRAIN_SECONDS
    while not collecting.state.is_final():
        plan, reached = published(workspace), collected_until(workspace)
        is_planned = plan is not None and plan.window_start >= window.start
        needs_plan = not is_planned and (reached is None or reached >= window.start)
        if (needs_plan or time.monotonic() > next_drain) and workspace.store.is_free():
            with suppress(PassingFault):
                if needs_plan:
                    settle(workspace, window, length, faults)
                else:
                    drain(workspace)
            next_drain = time.monotonic() + _DRAIN_SECONDS
        collecting.wait(_POLL_SECONDS)
    collecting.result()


def _window_at(workspace: Workspace, moment: datetime, length: str | None) -> Window:
    """A new window length waits until its windows no longer overlap the planned one."""
    plan = published(workspace)
    if plan and (moment < plan.window_end or not workspace.store.is_free()):
        return Window.containing(moment, plan.window.length)
    window = Window.containing(moment, live_run(workspace, length)[0].settings.window_length)
    if plan and window.start < plan.window_end:
        return Window.containing(moment, plan.window.length)
    return window
