"""Reading the live sources into the inbox, and loading it."""

from datetime import datetime
from threading import Event

from tagtide.collector import running
from tagtide.jobs import inbox
from tagtide.tasks.step import step_task
from tagtide.windows import Window
from tagtide.workspace import Workspace


@step_task("collect {window}")
def collect(workspace: Workspace, window: Window, stop: Event | None = None) -> None:
    """Read until the stream has passed the window's end."""
    running.collect(workspace, window, stop)


# The collector retries by each platform's own schedule, and the next run catches up.
collect = collect.with_options(retries=0, retry_delay_seconds=0)


@step_task("drain the inbox")
def drain(workspace: Workspace) -> list[datetime]:
    """Load the inbox, and give the starts of the windows that it touched."""
    return inbox.drain(workspace)
