import sys
from typing import NamedTuple

import pytest

from tagtide.cli import main
from tagtide.workspace import Workspace


class Result(NamedTuple):
    code: int
    out: str
    err: str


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
def prefect_server():
    """A real server on loopback, for the tests that run flows."""
    from prefect.testing.utilities import prefect_test_harness

    with prefect_test_harness(server_startup_timeout=180):
        yield
