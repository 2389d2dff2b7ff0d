"""Finding or starting the Prefect server that records a workspace's runs.

Prefect's own temporary server has no password, and drops the records of a run that ends quickly.
This module does not import Prefect, so that the server starts while the caller does.
"""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import httpx

from tagtide.errors import TagtideError
from tagtide.messages import progress
from tagtide.serving import Server, password, running_server
from tagtide.workspace import Workspace

_START_SECONDS = 180
# Prefect rounds this down, and at zero it spins.
_FLUSH_SECONDS = 1
_MOST_RECORDING_SECONDS = 20
_QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    # Otherwise each task logs that it finished, which its state already says.
    "PREFECT_LOGGING_LOGGERS_PREFECT_TASK_RUNS_LEVEL": "WARNING",
}
_SERVER = {
    "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": "",
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    # One insert for each record cannot keep up with a replay.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "300",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "300",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": str(_FLUSH_SECONDS),
}
_RECORDS_ONLY = {"PREFECT_SERVER_UI_ENABLED": "false"} | {
    f"PREFECT_SERVER_SERVICES_{service}_ENABLED": "false"
    for service in ("SCHEDULER", "LATE_RUNS", "TRIGGERS", "EVENT_PERSISTER", "FOREMAN")
}


@contextmanager
def prefect_session(workspace: Workspace, ui_port: int | None = None) -> Iterator[Server]:
    """Point Prefect at `PREFECT_API_URL`, else at the workspace's `serve`, else at a new server."""
    with ExitStack() as stack:
        starting = stack.enter_context(ExitStack())
        environment = _QUIET.copy()
        process = None
        if url := os.environ.get("PREFECT_API_URL"):
            server = Server(url, os.environ.get("PREFECT_API_AUTH_STRING"))
        else:
            environment["PREFECT_HOME"] = str(workspace.state / "prefect")
            served = None if ui_port else running_server(workspace)
            if served:
                server = Server(served, password(workspace))
            else:
                # Two servers must not both create Prefect's tables.
                starting.enter_context(workspace.lock("server-start"))
                port = _free_port(ui_port or 0)
                server = Server(f"http://127.0.0.1:{port}/api", password(workspace))
                process = _start(workspace, server, port, environment, with_ui=bool(ui_port))
                stack.callback(_stop, process)
        with progress("Starting Prefect"):
            stack.enter_context(_client_settings(server, environment))
            _wait_until_up(workspace, server, process)
        starting.close()
        if process:
            stack.callback(_wait_for_records, server)
        try:
            yield server
        except httpx.HTTPError as error:
            raise TagtideError(
                f"Prefect's server at {server.url} failed: {error}\nIf it wants a password, set "
                "PREFECT_API_AUTH_STRING. Finished steps are kept, so run this again."
            ) from None


def _free_port(wanted: int) -> int:
    try:
        with socket.create_server(("127.0.0.1", wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        raise TagtideError(f"Port {wanted} is in use. Choose another with --port.") from None


def _start(
    workspace: Workspace, server: Server, port: int, environment: dict[str, str], with_ui: bool
) -> subprocess.Popen[bytes]:
    home = workspace.state / "prefect"
    home.mkdir(exist_ok=True)
    ui = {"PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui")} if with_ui else _RECORDS_ONLY
    own = {
        "PREFECT_SERVER_API_AUTH_STRING": server.auth or "",
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
    }
    with (home / "server.log").open("w") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "tagtide.flows.server_process", str(port)],
            env=os.environ | environment | _SERVER | ui | own,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            # Ctrl-C must reach the flows first, so that they can report how they ended.
            start_new_session=True,
        )


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.communicate()


@contextmanager
def _client_settings(server: Server, environment: dict[str, str]) -> Iterator[None]:
    # Prefect reads its folder and its logging from the environment, once, on import.
    unset = environment.keys() - os.environ.keys()
    os.environ.update({name: environment[name] for name in unset})
    try:
        from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

        with temporary_settings(
            {PREFECT_API_URL: server.url, PREFECT_API_AUTH_STRING: server.auth}
        ):
            yield
    finally:
        for name in unset:
            del os.environ[name]


def _wait_until_up(
    workspace: Workspace, server: Server, process: subprocess.Popen[bytes] | None
) -> None:
    deadline = time.monotonic() + _START_SECONDS
    with server.client() as client:
        while True:
            try:
                client.get("/health")
                return
            except httpx.TransportError as error:
                if process is None:
                    raise TagtideError(
                        f"Prefect's server at {server.url} does not answer ({error}). Start it, "
                        "or unset PREFECT_API_URL and tagtide starts its own."
                    ) from None
            if process.poll() is not None or time.monotonic() > deadline:
                log = workspace.state / "prefect" / "server.log"
                raise TagtideError(f"Prefect's server did not start. {log} says why.")
            time.sleep(0.1)


def _wait_for_records(server: Server) -> None:
    """Task runs reach the server's database some time after they end."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all()
    EventsWorker.drain_all()
    ended = {"task_runs": {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}}
    recorded, since = None, time.monotonic()
    # Another command's runs share the count, and may go on for much longer.
    deadline = since + _MOST_RECORDING_SECONDS
    with server.client() as client, suppress(httpx.HTTPError):
        while time.monotonic() < min(deadline, since + 1.5 * _FLUSH_SECONDS):
            if recorded != (recorded := client.post("/task_runs/count", json=ended).json()):
                since = time.monotonic()
            time.sleep(0.1)
