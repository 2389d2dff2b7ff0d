import shutil
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from tagtide.collector import inbox
from tagtide.collector.running import collect
from tagtide.collector.sampling import draw
from tagtide.collector.state import SampleTally
from tagtide.jobs import inbox as loading
from tagtide.jobs.inbox import drain
from tagtide.settings import Sampling
from tagtide.store import Store
from tagtide.windows import Window
from tests.fakes.timeline import made_up, spread
from tests.live.support import follow, hours_ago, matched, table

WINDOW = hours_ago(3)


@pytest.fixture
def floods(workspace, bluesky):
    follow(workspace, WINDOW)
    return sorted(bluesky.add(spread(made_up(600), WINDOW.start, WINDOW.shifted(2).end))[:200:5])


def test_collection_never_opens_the_database_and_loading_twice_doubles_nothing(
    workspace, floods, monkeypatch, tmp_path
):
    with monkeypatch.context() as patch:
        patch.delattr(Store, "read")
        patch.delattr(Store, "write")
        collect(workspace, WINDOW)
    shutil.copytree(workspace.inbox, tmp_path / "copy")
    drain(workspace)
    sampled = table(workspace, "from samples").height
    shutil.copytree(tmp_path / "copy", workspace.inbox, dirs_exist_ok=True)
    assert drain(workspace) == [WINDOW.start]
    assert matched(workspace) == floods
    assert table(workspace, "from samples").height == sampled > 0


def test_a_crash_between_a_batch_and_its_state_loses_nothing(workspace, floods, monkeypatch):
    replacing = inbox.replacing

    def dying(path):
        if path.suffix == ".json" and any(workspace.inbox.glob("*.parquet")):
            raise KeyboardInterrupt
        return replacing(path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(inbox, "replacing", dying)
        collect(workspace, WINDOW)
    assert drain(workspace) == []
    collect(workspace, WINDOW)
    drain(workspace)
    assert matched(workspace) == floods


def test_a_failing_classifier_loses_no_post(workspace, floods, monkeypatch, capsys):
    collect(workspace, WINDOW)
    monkeypatch.setattr(loading, "judge", lambda *_: 1 / 0)
    drain(workspace)
    assert table(workspace, "from matches")["on_topic"].to_list() == [None] * 200
    assert "200 posts are unjudged" in capsys.readouterr().err


def test_caught_up_windows_keep_their_own_length_and_keywords(workspace, bluesky, floods):
    follow(workspace, WINDOW, ["river"], budget=10**6)
    collect(workspace, WINDOW)
    short = Window.containing(WINDOW.shifted(2).start, timedelta(minutes=30))
    follow(workspace, short, ["goal"], budget=10**6)
    collect(workspace, short)
    drain(workspace)
    used = table(workspace, "select distinct window_start, keywords[1] from matches order by 1")
    starts = [WINDOW.shifted(n).start for n in range(3)]
    assert used.rows() == list(zip(starts, ["river", "river", "goal"], strict=True))


@pytest.mark.parametrize(
    ("shape", "least", "most"),
    [(1, 450, 500), (0.2, 450, 750), (5, 250, 500)],
    ids=["even", "late burst", "early burst"],
)
def test_the_sample_is_bounded_unbiased_and_the_same_in_any_batches(shape, least, most):
    count, sampling = 20_000, Sampling(max_posts=500)
    micros = pl.Series((np.linspace(0, 0.9999, count) ** shape * 3.6e9).astype(np.int64))
    times = micros.cast(pl.Duration("us")) + WINDOW.start
    samples = []
    for seed in range(20):
        posts = pl.DataFrame(
            {"id": f"{seed}-" + micros.rank("ordinal").cast(str), "created_at": times}
        )
        samples.append(draw(posts, WINDOW, sampling, SampleTally()))
    assert least < np.mean([sample.height for sample in samples]) < most
    assert np.mean([s["weight"].sum() for s in samples]) == pytest.approx(count, rel=0.08)
    tally = SampleTally()
    parts = [draw(part, WINDOW, sampling, tally) for part in posts.iter_slices(777)]
    assert pl.concat(parts)["id"].equals(samples[-1]["id"])
