import pytest

from tests.fakes.jetstream import FakeJetstream
from tests.live.support import hurry


@pytest.fixture(autouse=True)
def _quick_and_apart(monkeypatch, tmp_path):
    hurry(monkeypatch.setattr)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def bluesky(workspace):
    with FakeJetstream() as fake:
        workspace.change_settings({"source": {"kind": "bluesky", "urls": [fake.url]}})
        yield fake
