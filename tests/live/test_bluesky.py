import threading
from datetime import timedelta

import polars as pl
import pytest

from tagtide.collector import collected_until, collector_health
from tagtide.collector.running import collect
from tagtide.errors import PassingFault, TagtideError
from tagtide.jobs.inbox import drain
from tagtide.readers import messages
from tagtide.windows import Window
from tests.data import real
from tests.fakes.jetstream import POSTS, FakeJetstream, message, record
from tests.fakes.timeline import iso, made_up, now, seconds, spread
from tests.live.support import (
    HOUR,
    collecting,
    eventually,
    follow,
    hours_ago,
    lost,
    matched,
    table,
)


def fill(fake, first, last, count):
    """Posts through the windows, and one after. Gives the ids of those that say flood."""
    ids = fake.add(spread(made_up(count), first.start, last.end))
    fake.add(spread(["later"], last.end, last.end + seconds(1)))
    return sorted(ids[::5])


def test_with_no_budget_every_post_is_classified_and_only_the_topic_and_sample_are_kept(
    workspace, bluesky
):
    window = hours_ago(2)
    floods = fill(bluesky, window, window, 5000)
    follow(workspace, window, keywords=["river"], max_posts=200)
    collect(workspace, window)
    assert drain(workspace) == [window.start]

    assert matched(workspace) == floods
    said = (
        "select keywords = ['river'], text like '%river%' from matches join posts on id = post_id"
    )
    assert set(table(workspace, said).rows()) == {(True, True), (False, False)}
    sample = table(workspace, "from samples")
    assert 140 < sample.height < 240
    assert sample["weight"].sum() == pytest.approx(5000, rel=0.25)
    assert set(table(workspace, "from posts")["id"]) == {*floods, *sample["post_id"]}
    assert collected_until(workspace) >= window.end
    assert collector_health(workspace).disk_mb_per_day > 0
    assert not list(workspace.inbox.iterdir())


def test_a_budget_is_fresh_in_each_window_and_never_passed(workspace, bluesky):
    first, last = hours_ago(4), hours_ago(2)
    fill(bluesky, first, last, 3000)
    follow(workspace, first, keywords=["river", "flood"], budget=50)
    collect(workspace, first)
    collect(workspace, last)
    drain(workspace)
    counts = table(workspace, "select count(*) as n from matches group by window_start")["n"]
    assert len(counts) == 3
    assert counts.is_between(35, 50).all()


def test_runs_hand_over_on_one_connection_and_each_window_gets_its_own_keywords(workspace, bluesky):
    first, second = hours_ago(3), hours_ago(2)
    fill(bluesky, first, second, 1000)
    follow(workspace, first, keywords=["river"], budget=10_000)
    collect(workspace, first)
    follow(workspace, second, keywords=["goal"], budget=10_000)
    with collecting(workspace, second) as run, collecting(workspace, second) as twin:
        run.result(), twin.result()
    collect(workspace, first)
    drain(workspace)

    texts = made_up(1000)
    expected = [t for t in texts[:500] if "river" in t] + [t for t in texts[500:] if "goal" in t]
    stored = table(workspace, "select text from matches join posts on id = post_id")["text"]
    assert sorted(stored) == sorted(expected)
    assert len(bluesky.queries) == 2


@pytest.mark.parametrize("pause", [9, 60])
def test_downtime_is_caught_up_as_far_as_replay_reaches(workspace, bluesky, pause):
    first, last = hours_ago(pause + 3), hours_ago(2)
    floods = fill(bluesky, first, last, 2000)
    follow(workspace, first)
    bluesky.replay = 100 * HOUR
    collect(workspace, first)
    bluesky.replay = 36 * HOUR
    collect(workspace, last)
    drain(workspace)

    gaps = lost(workspace)
    assert gaps.height == (pause > 36)
    posts = spread(floods, first.start, last.end)
    times = spread(made_up(2000), first.start, last.end)["created_at"][::5]
    by_id = dict(zip(sorted(floods, key=lambda uri: uri[-13:]), times, strict=True))
    missing = set(posts["text"]) - set(matched(workspace))
    assert bool(missing) == (pause > 36)
    assert all(gaps["gap_start"][0] < by_id[uri] < gaps["gap_end"][0] for uri in missing)
    assert table(workspace, "from gaps where refilled")["cause"].to_list() == [
        "collection was not running"
    ]


@pytest.mark.parametrize("fault", ["drop", "stall", "omit", "slow reader"])
def test_a_failing_server_is_left_for_the_other_with_no_post_lost_or_doubled(workspace, fault):
    window = hours_ago(2)
    posts = spread(made_up(4000), window.start, window.end)
    with FakeJetstream() as east, FakeJetstream(first_seq=10**9, skew=seconds(-4)) as west:
        silence = 2 if fault in ("stall", "omit") else 60
        source = {"kind": "bluesky", "urls": [east.url, west.url], "silence": silence}
        workspace.change_settings({"source": source})
        east.add(posts[:2000])
        floods = sorted(west.add(posts)[::5])
        west.add(spread(["later"], window.end + seconds(9), window.end + seconds(10)))
        follow(workspace, window, budget=10_000)
        west.refusals += [503] * 1000
        with collecting(workspace, window) as run:
            eventually(lambda: collected_until(workspace) == posts["created_at"][1999])
            if fault == "omit":
                east.identity(window.end + HOUR / 2)
            elif fault == "stall":
                east.stall()
            elif fault == "slow reader":
                east.raw('{"$type":"error","error":"ConsumerTooSlow"}', window.start)
            if fault in ("drop", "slow reader"):
                east.refusals += [503] * 1000
                east.drop()
            west.refusals.clear()
            run.result()
    drain(workspace)
    assert matched(workspace) == floods
    assert lost(workspace).is_empty()
    assert int(west.queries[-1]["cursor"][0]) > 10**15


def test_one_silent_server_does_not_close_the_window_while_the_other_is_down(workspace):
    window = hours_ago(2)
    with FakeJetstream() as east, FakeJetstream() as west:
        source = {"kind": "bluesky", "urls": [east.url, west.url], "silence": 0.01}
        workspace.change_settings({"source": source})
        follow(workspace, window)
        west.refusals += [503] * 1000
        with collecting(workspace, window) as run:
            eventually(lambda: len(east.queries) > 2 or run.done())
    assert collected_until(workspace) == window.start


def test_an_events_time_is_when_the_server_saw_it():
    post = {"did": "did:plc:a", "collection": POSTS, "rkey": "1", "record": {"text": "flood"}}
    seen = now()
    event = message("commit", seq=1, time="2023-01-01T00:00:00Z", witnessedAt=iso(seen), **post)
    assert messages.jetstream([event])["created_at"].item() == seen


def test_a_server_that_lost_its_numbering_is_asked_by_time(workspace, bluesky):
    first, second = hours_ago(3), hours_ago(2)
    bluesky.first_seq = 10**6
    floods = fill(bluesky, first, second, 500)
    follow(workspace, first)
    collect(workspace, first)
    bluesky.first_seq, bluesky.timeline = 1, type(bluesky.timeline)()
    fill(bluesky, first, second, 500)
    collect(workspace, second)
    drain(workspace)
    assert matched(workspace) == floods


def test_notices_edits_and_malformed_messages(workspace, bluesky):
    first, second = hours_ago(3), hours_ago(2)
    texts = ["flood deleted", "flood edited", "flood banned", "flood brief", "flood stays"]
    deleted, edited, banned, brief, _ = bluesky.add(spread(texts, first.start, first.end))
    late = first.end - seconds(1)
    bluesky.commit("delete", brief, late)
    for broken in ("{not json", '{"$type":"message","payload":{"$type":"new#kind"}}'):
        bluesky.raw(broken, late)
    card = {"$type": "app.bsky.embed.external", "external": {"title": "Flood", "uri": "x"}}
    bluesky.commit("create", brief + "a", late, record("look", late, embed=card))
    bluesky.commit("create", brief + "b", late, {"text": None})
    bluesky.add(spread(["hello"], second.start, second.start + seconds(1)))
    moment = second.start + seconds(9)
    bluesky.commit("delete", deleted, moment)
    bluesky.commit("update", edited, moment, record("flood mended", moment))
    bluesky.take_down(banned.split("/")[2], moment)
    bluesky.add(spread(["later"], second.end, second.end + seconds(1)))
    follow(workspace, first, rate=1e-9)

    collect(workspace, first)
    drain(workspace)
    assert table(workspace, "from posts").height == 5
    collect(workspace, second)
    drain(workspace)
    kept = table(workspace, "from posts")["text"]
    assert sorted(kept) == ["flood mended", "flood stays", "look\nFlood"]
    assert len(matched(workspace)) == 3
    assert collector_health(workspace).skipped == 2


def test_a_quiet_stream_closes_its_window_and_held_up_posts_still_reach_it(workspace, bluesky):
    workspace.change_settings({"source.silence": 0.2})
    window = hours_ago(2)
    follow(workspace, window)
    collect(workspace, window)
    [held_up] = bluesky.add(spread(["flood"], window.start, window.end))
    with collecting(workspace, Window.containing(now() + HOUR, HOUR)):
        eventually(lambda: collector_health(workspace).last_post)
    assert window.start in drain(workspace)
    assert matched(workspace) == [held_up]


def test_an_unreachable_server_is_a_passing_fault_and_a_wrong_one_is_final(workspace, bluesky):
    window = hours_ago(2)
    short = Window(window.start, window.start + timedelta(minutes=1))
    follow(workspace, short)
    bluesky.refusals += [503] * 1000
    with pytest.raises(PassingFault, match="HTTP 503"):
        collect(workspace, short)
    assert not collector_health(workspace).is_final
    bluesky.refusals[:] = [404]
    with pytest.raises(TagtideError, match="Jetstream v2"):
        collect(workspace, short)
    assert collector_health(workspace).is_final
    assert collected_until(workspace) == short.start


def test_with_no_plan_it_waits_without_connecting_until_stopped(workspace, bluesky):
    stop = threading.Event()
    threading.Timer(0.3, stop.set).start()
    collect(workspace, hours_ago(2), stop)
    assert not bluesky.queries
    assert collected_until(workspace) is None


def test_real_posts_arrive_as_written(workspace, bluesky):
    window = hours_ago(2)
    texts = pl.read_parquet(real("stream_twitter_sample_minutes.parquet"))["text"][:2000]
    bluesky.add(spread(texts, window.start, window.end))
    bluesky.add(spread(["later"], window.end, window.end + seconds(1)))
    follow(workspace, window, rate=1, max_posts=10**6)
    collect(workspace, window)
    drain(workspace)
    assert table(workspace, "from posts order by created_at")["text"].to_list() == texts.to_list()
