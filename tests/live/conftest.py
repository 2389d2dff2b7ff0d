import pytest

from tagtide.collector import reader
from tests.fakes import mastodon as fake_mastodon
from tests.fakes import x as fake_x
from tests.fakes.jetstream import FakeJetstream
from tests.live.support import hurry


@pytest.fixture(autouse=True)
def _quick_and_apart(monkeypatch, tmp_path):
    hurry(monkeypatch.setattr)
    monkeypatch.setattr(reader, "PATIENCE_SECONDS", (20, 900))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def bluesky(workspace):
    with FakeJetstream() as fake:
        workspace.change_settings({"source": {"kind": "bluesky", "urls": [fake.url]}})
        yield fake


@pytest.fixture
def x(monkeypatch):
    monkeypatch.setenv("X_BEARER_TOKEN", fake_x.TOKEN)
    with fake_x.FakeX() as fake:
        yield fake


@pytest.fixture
def mastodon(monkeypatch):
    monkeypatch.setenv("MASTODON_ACCESS_TOKEN", fake_mastodon.TOKEN)
    with fake_mastodon.FakeMastodon() as fake:
        yield fake
