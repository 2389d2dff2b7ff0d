import shutil

import pytest

from tagtide.workspace import Workspace
from tests.files.results import fill


@pytest.fixture(scope="session")
def shared_results(tmp_path_factory):
    """For tests that change nothing."""
    return fill(Workspace(tmp_path_factory.mktemp("results")).create())


@pytest.fixture
def results(shared_results, tmp_path):
    return Workspace(shutil.copytree(shared_results.root, tmp_path / "workspace"))
