import os
import sys
import tempfile
from typing import NamedTuple

import pytest

from tagtide.cli import main
from tagtide.workspace import Workspace

# Prefect reads these once, on import.
os.environ.pop("PREFECT_API_URL", None)
os.environ.update(
    PREFECT_HOME=tempfile.mkdtemp(prefix="tagtide-tests-"),
    DO_NOT_TRACK="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL="CRITICAL",
    PREFECT_LOGGING_LOGGERS_PREFECT_TASK_RUNS_LEVEL="WARNING",
    PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW="ignore",
)


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Tests leave the user's own settings, trusted topics and spending ledger alone."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace").create()


@pytest.fixture
def tagtide(tmp_path, capsys, monkeypatch):
    """Runs a command in this process, on the same folder as the `workspace` fixture."""

    def run(*arguments):
        folder = tmp_path / "workspace"
        monkeypatch.setattr(sys, "argv", ["tagtide", "-w", *map(str, (folder, *arguments))])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return Result(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    from tagtide.flows.server import prefect_session

    with prefect_session(Workspace(tmp_path_factory.mktemp("server")).create()) as server:
        yield server


@pytest.fixture
def prefect_server(shared_server, monkeypatch):
    """A real server on loopback, for the tests that run flows in this process or another."""
    monkeypatch.setenv("PREFECT_API_URL", shared_server.url)
    monkeypatch.setenv("PREFECT_API_AUTH_STRING", shared_server.auth)
    return shared_server
