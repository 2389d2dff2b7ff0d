"""The hourly flow on a stream, from a fake Bluesky."""

import pytest

from tagtide.collector.running import collect
from tagtide.errors import TagtideError
from tagtide.faults import TopicFaults
from tagtide.flows import launch
from tagtide.flows.settle import settle
from tagtide.jobs.topics import add_topic
from tagtide.plan import published
from tagtide.windows import Window
from tests.fakes.jetstream import FakeJetstream
from tests.fakes.timeline import made_up, now, seconds, spread
from tests.live.support import HOUR, hours_ago, hurry, matched
from tests.support import held_by_another_program, rows

pytestmark = pytest.mark.usefixtures("prefect_server")


@pytest.fixture
def fake(workspace, monkeypatch):
    hurry(monkeypatch.setattr)
    with FakeJetstream() as server:
        workspace.change_settings({"source": {"kind": "bluesky", "urls": [server.url]}})
        add_topic(workspace, "floods", match=["flood"])
        yield server


def on_topic(ids, texts):
    return sorted(id for id, text in zip(ids, texts, strict=True) if "flood" in text)


@pytest.mark.parametrize("pause", [9, 60])
def test_after_a_pause_every_missed_window_is_scored_in_order(workspace, fake, pause):
    length = 3 * HOUR
    workspace.change_settings({"window": "3h"})
    current = Window.containing(now(), length)
    before = current.shifted(-pause // 3 - 1)
    fake.replay = 100 * HOUR
    texts = made_up(30 * (pause // 3 + 1))
    ids = fake.add(spread(texts, before.start, current.start))
    fake.add(spread(["the end"], current.start, now()))
    settle(workspace, before, None, TopicFaults())
    collect(workspace, before)

    fake.replay = 36 * HOUR
    collect(workspace, current.shifted(-1))
    settle(workspace, current, None, TopicFaults())

    windows = rows(workspace, "select window_start, on_topic, recall from windows order by all")
    assert [start for start, _, _ in windows] == [
        before.shifted(n).start for n in range(pause // 3 + 1)
    ]
    assert published(workspace).window == current
    gaps = rows(workspace, "select gap_end - gap_start from gaps where not refilled")
    if pause == 9:
        assert (matched(workspace), gaps) == (on_topic(ids, texts), [])
    else:
        assert 23 * HOUR < gaps[0][0] < 28 * HOUR
        assert [window[1:] for window in (windows[2], windows[-1])] == [(0, 0), (6, 1)]


@pytest.mark.parametrize("read_only", [False, True])
def test_no_post_is_lost_while_a_shell_holds_the_database(workspace, fake, read_only):
    first, texts = hours_ago(4), made_up(200)
    ids = fake.add(spread(texts, first.start, hours_ago(0).start))
    fake.add(spread(["the end"], hours_ago(0).start, now()))
    settle(workspace, first, None, TopicFaults())
    with held_by_another_program(workspace, read_only):
        for count in range(4):
            collect(workspace, first.shifted(count))
    settle(workspace, None, None, TopicFaults())
    assert matched(workspace) == on_topic(ids, texts)
    assert rows(workspace, "select on_topic from windows") == [(10,)] * 4


def test_a_keyword_is_charged_its_misses_though_only_on_topic_posts_are_kept(workspace, fake):
    workspace.change_settings({"sampling.rate": 1, "topics.floods.pin": ["river"]})
    window = hours_ago(1)
    fake.add(spread(["river flood", "river walk", "river boat"] * 10, window.start, window.end))
    fake.add(spread(["the end"], window.end, now()))
    settle(workspace, window, None, TopicFaults())
    collect(workspace, window)
    settle(workspace, None, None, TopicFaults())
    yields = "select keyword, actual_posts, actual_on_topic from keywords order by all"
    assert rows(workspace, yields) == [("flood", 10, 10), ("river", 30, 10)]


def test_runs_in_real_time_lose_nothing_and_a_failing_topic_stops_no_other(workspace, fake):
    start = Window.containing(now(), seconds(2)).start
    texts = made_up(6_000)
    posts = spread(texts, start, start + seconds(120))
    ids = fake.add(posts)
    add_topic(workspace, "broken", function="tests.support:always_fails")
    for _ in range(2):
        with pytest.raises(TagtideError, match="the model fell over"):
            launch.run_hourly(workspace, "2s")
    windows = rows(
        workspace,
        "select window_start, window_end, on_topic from windows "
        "where topic = 'floods' order by all",
    )
    assert len(windows) >= 2
    assert {count for _, _, count in windows} == {20}
    kept = rows(
        workspace,
        "select post_id from matches where topic = 'floods' "
        "and window_start < (select max(window_end) from windows)",
    )
    is_due = posts["created_at"].is_between(windows[0][0], windows[-1][1], closed="left")
    due = [(id, text) for id, text, inside in zip(ids, texts, is_due, strict=True) if inside]
    assert sorted(id for (id,) in kept) == on_topic(*zip(*due, strict=True))
