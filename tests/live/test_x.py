import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import chain, repeat
from types import SimpleNamespace

import pytest

from tagtide.collector import collector_health, x_tracking
from tagtide.collector.running import collect
from tagtide.errors import PassingFault, TagtideError
from tagtide.jobs.compliance import check_compliance
from tagtide.jobs.inbox import drain
from tagtide.sources import web
from tagtide.sources.feed import Link
from tagtide.sources.x import compliance, stream
from tagtide.sources.x.api import Api, back_off
from tagtide.sources.x.rules import Rules
from tagtide.windows import Window
from tagtide.workspace import Workspace
from tests.fakes import x as fake_x
from tests.fakes.timeline import made_up, now, seconds, spread
from tests.live.support import (
    caught_up,
    collecting,
    eventually,
    follow,
    hours_ago,
    lose_patience,
    lost,
    matched,
    post_now,
    table,
    today,
    until,
    use_x,
)

FLOOD, RIVER = '"flood" -is:retweet', '"river" -is:retweet'


def values(x):
    return sorted(rule["value"] for rule in x.rules.values())


@pytest.mark.parametrize("fault", ["drop", "stall", "disconnect", "second connection"])
def test_a_broken_stream_is_reopened_and_its_gap_refilled(workspace, x, fault, monkeypatch):
    if fault == "stall":
        lose_patience(monkeypatch.setattr)
    ledger = use_x(workspace, x)
    follow(workspace, today(), budget=10**6, max_posts=1)
    with collecting(workspace, today()):
        eventually(lambda: x.sockets)
        ids = post_now(x, ["flood one\u2028two & more", "river"])[:1]
        caught_up(workspace)
        refusals = {"second connection": fake_x.TOO_MANY_CONNECTIONS}
        x.refusals += [refusals.get(fault, fake_x.UNAVAILABLE)]
        first = set(x.sockets)
        x.stall()
        ids += post_now(x, ["flood in the dark"] * 15)
        if fault == "disconnect":
            x.interjections += ["{broken", json.dumps({"errors": [fake_x.DISCONNECT]})]
            x.stalled.clear()
        elif fault != "stall":
            x.drop()
        eventually(lambda: x.sockets - first)
        ids += post_now(x, ["flood again"])
        caught_up(workspace)
    drain(workspace)

    assert matched(workspace) == sorted(ids)
    assert "flood one\u2028two & more" in table(workspace, "from posts")["text"]
    assert lost(workspace).is_empty()
    assert table(workspace, "from gaps where refilled").height
    assert collector_health(workspace).skipped == (fault == "disconnect")
    assert x.bill <= ledger.spent()
    assert not x.rules
    # Whoever else holds the stream must not be sent our matches, at our cost.
    assert ([] in x.rule_history[:-1]) == (fault == "second connection")


def test_a_rule_that_someone_deletes_is_put_back_and_its_gap_refilled(workspace, x):
    use_x(workspace, x)
    x.renamed = True
    x.add_rule(FLOOD, "another workspace's")
    follow(workspace, today(), budget=10**6, max_posts=1)
    with collecting(workspace, today()):
        eventually(lambda: x.sockets)
        with x.timeline.guard:
            x.rules.clear()
            ids = x.add(spread(["flood"], now(), now()))
        eventually(lambda: x.rules)
        caught_up(workspace)
    drain(workspace)
    assert matched(workspace) == ids
    assert "another program deleted our rules" in table(workspace, "from gaps")["cause"]


def test_a_rule_deleted_just_before_a_run_ends_has_its_gap_refilled(workspace, x, monkeypatch):
    monkeypatch.setattr(x_tracking, "_POLL", timedelta(hours=10))
    use_x(workspace, x)
    follow(workspace, today(), budget=10**6, max_posts=1)
    with collecting(workspace, today()):
        eventually(lambda: x.sockets)
        caught_up(workspace)
        with x.timeline.guard:
            x.rules.clear()
            ids = x.add(spread(["flood"], now(), now()))
        caught_up(workspace)
    with collecting(workspace, today()):
        eventually(lambda: drain(workspace) and matched(workspace) == ids)


def test_runs_hand_over_with_no_loss_and_one_connection(workspace, x):
    use_x(workspace, x, search_delay=0.9)
    follow(workspace, today(), budget=10**6, max_posts=1)
    start = now()
    ids = x.add(spread(made_up(300), start, start + seconds(1.5)))[::5]
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(collect, workspace, until(start + seconds(n))) for n in (0.5, 1, 1.5)]
    assert [run.result() for run in runs] == [None] * 3
    drain(workspace)
    assert matched(workspace) == sorted(ids)
    assert x.second_connections == 0
    assert lost(workspace).is_empty()


def test_rules_are_swapped_with_no_gap_and_only_ours_are_touched(workspace, x):
    use_x(workspace, x)
    x.add_rule("coffee", "theirs")
    x.add_rule('"leftover"', "tagtide:elsewhere:leftover")
    Rules(Api(workspace.settings().source), workspace, {}).set({'"stale"': "stale"})
    follow(workspace, today(), ["flood", "the"], budget=10**6, max_posts=1)
    theirs = ['"leftover"', "coffee"]
    with collecting(workspace, today()):
        eventually(lambda: x.sockets)
        assert values(x) == sorted([FLOOD, *theirs])
        ids = post_now(x, ["flood", "river before its rule", "coffee"])[:2]
        caught_up(workspace)
        follow(workspace, today(), ["river"], budget=10**6, max_posts=1)
        eventually(lambda: values(x) == sorted([RIVER, *theirs]))
        assert sorted([FLOOD, RIVER, *theirs]) in x.rule_history
        caught_up(workspace)
        health = collector_health(workspace)
    drain(workspace)

    assert values(x) == theirs
    assert "non-stopword" in health.refused["the"]
    assert "2 rules" in health.notes[0]
    assert matched(workspace) == sorted(ids)
    assert x.second_connections == 0


def test_a_spent_budget_closes_the_stream_and_keeps_what_was_in_flight(workspace, x):
    use_x(workspace, x)
    follow(workspace, today(), budget=40, max_posts=1)
    with collecting(workspace, today()):
        eventually(lambda: x.sockets)
        caught_up(workspace)
        ids = post_now(x, ["flood"] * 45)
        eventually(lambda: x.posts_billed and not x.sockets)
        caught_up(workspace)
        post_now(x, ["flood"] * 45)
        caught_up(workspace)
    drain(workspace)
    assert 40 <= len(matched(workspace)) == x.posts_billed
    assert set(matched(workspace)) <= set(ids)
    assert lost(workspace).is_empty()


@pytest.mark.parametrize("limit", [1, 6])
def test_a_flood_of_matches_never_passes_the_limit(workspace, x, limit):
    ledger = use_x(workspace, x, limit=limit)
    follow(workspace, today(), max_posts=1)
    x.add(spread(["flood"] * 15_000, now(), now() + seconds(60)))
    with pytest.raises(TagtideError, match="spending"):
        collect(workspace, until(now() + seconds(60)))
    drain(workspace)

    assert 0.3 * limit < x.bill <= ledger.spent() <= limit
    assert "spending" in lost(workspace)["cause"][-1]
    assert collector_health(workspace).is_final
    assert not x.rules


def test_workspaces_with_one_token_share_the_limit(workspace, x, tmp_path):
    window = hours_ago(2)
    x.add(spread(["flood"] * 1000, window.start, window.end))
    other = Workspace(tmp_path / "other").create()
    for each in (workspace, other):
        use_x(each, x, starts=window.start, limit=2, period="1h")
        follow(each, window, max_posts=1)

    def spend(each):
        with pytest.raises(TagtideError, match="spending"):
            collect(each, until(now()))

    with ThreadPoolExecutor() as pool:
        list(pool.map(spend, (workspace, other)))
    assert 1.8 < x.bill <= 2


def test_the_sample_stream_is_read_in_a_short_spell(workspace, x, monkeypatch):
    # A spell comes in the first four fifths of its part, so one is due in this window.
    windows = (Window.containing(now(), seconds(60 * minutes)) for minutes in range(600, 1440))
    window = next(w for w in windows if 0.81 < (now() - w.start) / w.length < 0.9)
    clock = chain([window.start], repeat(window.start + seconds(2)))
    monkeypatch.setattr(stream, "feed", SimpleNamespace(now=lambda: next(clock)))
    x.sample_stream = True
    use_x(workspace, x, starts=window.start, sample_stream=True)
    follow(workspace, window, keywords=[], max_posts=10)
    with collecting(workspace, window):
        eventually(lambda: x.sockets)
        post_now(x, ["no common word"] * 1000)
        eventually(lambda: not x.sockets)
    drain(workspace)
    # A thousand posts came in what the stream's clock makes two seconds.
    expected = 1000 * (window.length / seconds(2))
    assert table(workspace, "from samples")["weight"].sum() == pytest.approx(expected)


def test_keywords_are_learned_on_bluesky_and_tracked_on_x(workspace, x, bluesky):
    window = hours_ago(2)
    use_x(workspace, x, starts=window.start)
    workspace.change_settings({"sample_source": {"kind": "bluesky", "urls": [bluesky.url]}})
    bluesky.add(spread(made_up(1000), window.start, window.shifted(1).end))
    ids = x.add(spread(made_up(100), window.start, window.end))[::5]
    follow(workspace, window, budget=500)
    collect(workspace, window)
    drain(workspace)
    assert set(table(workspace, "from samples")["source"]) == {"bluesky"}
    assert matched(workspace) == sorted(ids)
    assert x.posts_billed == 20


def test_edits_replace_a_post_and_compliance_erases_without_buying_posts(workspace, x, monkeypatch):
    use_x(workspace, x)
    follow(workspace, today(), budget=10**6, max_posts=1)
    with collecting(workspace, today()):
        eventually(lambda: x.sockets)
        edited, deleted, scrubbed = post_now(x, ["flood typo", "flood regret", "flood here"])
        post_now(x, ["flood mended"], replaces=edited)
        caught_up(workspace)
    drain(workspace)
    x.gone |= {deleted: "deleted", scrubbed: "scrub_geo"}
    billed, x.jobs_are_slow = x.posts_billed, True
    monkeypatch.setattr(compliance, "_POLLS", 1)
    assert [check_compliance(workspace) for _ in range(2)] == [0, 0]
    assert len(x.jobs) == 1
    x.jobs_are_slow = False
    assert check_compliance(workspace) == 1
    assert sorted(table(workspace, "from posts")["text"]) == ["flood here", "flood mended"]
    assert x.posts_billed == billed


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [(fake_x.CAPPED, "raise the cap"), ((402, {}), "Add credit"), ((401, {}), "X_BEARER_TOKEN")],
)
def test_final_faults_stop_collection_and_leak_no_token(workspace, x, refusal, advice, tmp_path):
    use_x(workspace, x)
    follow(workspace, today(), budget=100, max_posts=1)
    x.refusals += [(refusal[0], refusal[1] | {"detail": f"for {fake_x.TOKEN}"})]
    with pytest.raises(TagtideError, match=advice) as raised:
        collect(workspace, today())
    assert not isinstance(raised.value, PassingFault)
    assert collector_health(workspace).is_final
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(fake_x.TOKEN.encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize(
    ("fault", "waits"),
    [
        (web.Unreachable("drop"), [0, 0.25, 0.5]),
        (web.Busy("down", 503), [5, 10, 20]),
        (web.Busy("limit", 429), [60, 120, 240]),
        (web.Busy("limit", 429, wait=500), [500, 500, 500]),
    ],
)
def test_retries_follow_xs_schedule(fault, waits):
    asked = []

    class Noting(Link):
        def fail(self, cause, wait):
            asked.append(wait)
            super().fail(cause, wait)

    link = Noting()
    for _ in waits:
        back_off(link, fault)
    assert asked == waits
