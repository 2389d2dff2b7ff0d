"""One collector for each workspace, handed from each window's run to the next."""

from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

from filelock import Timeout

from tagtide.collector.health import collected_until, live_lanes
from tagtide.collector.reader import Reader
from tagtide.errors import TagtideError
from tagtide.windows import Window
from tagtide.workspace import Workspace


def collect(workspace: Workspace, window: Window, stop: Event | None = None) -> None:
    """Read the live sources into the inbox until they have passed the window's end.

    It carries on from the last run, so it also reads any windows that were missed. It returns
    early if `stop` is set or the source is switched off, and never opens the database.
    """
    stop = stop or Event()
    if not live_lanes(workspace.settings()):
        raise TagtideError("There is no live source. `tagtide source add bluesky` sets one up.")
    lock = workspace.lock("collector")
    while not stop.is_set() and live_lanes(workspace.settings()):
        if (until := collected_until(workspace)) and until >= window.end:
            return
        try:
            lock.acquire(timeout=0.5, poll_interval=0.02)
        except Timeout:
            continue
        try:
            _read_all(workspace, window, stop)
        finally:
            lock.release()


def _read_all(workspace: Workspace, window: Window, stop: Event) -> None:
    """A fault of one source leaves the other to finish its window."""
    settings, halt = workspace.settings(), Event()
    readers = [Reader(workspace, settings, lane, window, halt) for lane in live_lanes(settings)]
    with ThreadPoolExecutor(thread_name_prefix="collector") as pool:
        runs = [pool.submit(reader.run) for reader in readers]
        try:
            while wait(runs, timeout=0.1).not_done and not stop.is_set():
                pass
        finally:
            halt.set()
    for run in runs:
        run.result()
