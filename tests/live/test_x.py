import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import chain, repeat
from types import SimpleNamespace
from unittest.mock import Mock

import polars as pl
import pytest

from tagtide.collector import collector_health, inbox, x_tracking
from tagtide.collector.reader import identity
from tagtide.collector.running import collect
from tagtide.collector.state import State
from tagtide.errors import PassingFault, TagtideError
from tagtide.jobs.compliance import check_compliance
from tagtide.jobs.inbox import drain
from tagtide.sources import web
from tagtide.sources.feed import Link
from tagtide.sources.x import compliance, stream, syntax
from tagtide.sources.x.api import Api, back_off
from tagtide.sources.x.rules import Rules
from tagtide.sources.x.search import Search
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


def test_a_passing_fault_with_status_200_does_not_end_sampling(workspace, x, monkeypatch):
    window, search = hours_ago(2), x._search
    faults = [(200, {"errors": [{"title": "Service Unavailable"}]})]
    monkeypatch.setattr(x, "_search", lambda request: faults.pop() if faults else search(request))
    ids = x.add(spread(["the flood"] * 20, window.start, window.end))
    use_x(workspace, x, starts=window.start)
    follow(workspace, window, budget=500, max_posts=20)
    collect(workspace, window)
    drain(workspace)
    assert (faults, matched(workspace)) == ([], ids)


def test_nothing_after_the_period_is_bought_while_its_end_is_caught_up(workspace, x):
    window = hours_ago(3)
    ids = x.add(spread(["the flood"] * 40, window.start, window.shifted(1).end))[:20]
    ledger = use_x(workspace, x, starts=window.start, period="1h")
    follow(workspace, window, budget=500, max_posts=20)
    with pytest.raises(TagtideError, match="period is over"):
        collect(workspace, until(now()))
    drain(workspace)
    assert matched(workspace) == ids
    assert set(ledger.by_purpose()) == {"refills", "sampling"}


def test_a_refill_counts_posts_that_matched_in_a_link(workspace, x):
    window = hours_ago(2)
    x.add(spread(["see https://t.co/a"] * 300, window.start, window.end), link="acme.com")
    ledger = use_x(workspace, x, starts=window.start)
    follow(workspace, window, ["acme.com"], budget=30, max_posts=1)
    half = Window(window.start, window.start + window.length / 2)
    holes = [{"start": half.start, "end": half.end, "cause": None}]
    cursor = {"covered": window.end, "sampled": window.end, "holes": holes}
    state = State(identity=identity(ledger.source), until=window.start, cursor=cursor)
    inbox.commit(workspace, "source", state)
    collect(workspace, window)
    drain(workspace)
    assert len(matched(workspace)) == x.posts_billed == 30


def test_a_search_is_refunded_only_if_x_surely_did_not_serve_it(workspace, x, monkeypatch):
    window = hours_ago(2)
    x.add(spread(made_up(300), window.start, window.end))
    ledger = use_x(workspace, x, starts=window.start)
    search = Search(api := Api(ledger.source), ledger, "sampling", window, 1000)
    x.search_refusals += [fake_x.UNAVAILABLE, (200, {"errors": [{"title": "Internal Error"}]})]
    for said in ("503", "Internal Error"):
        with pytest.raises(TagtideError, match=said):
            search.page("flood", window, 100)
    assert ledger.spent() == 0

    x.search_refusals += [None, None, fake_x.RATE_LIMITED]
    assert search.slice(window, 1, 300)["weight"].to_list() == [3] * 100
    assert ledger.spent() == pytest.approx(x.bill)

    monkeypatch.setattr(api, "page", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        search.page("flood", window, 100)
    assert ledger.spent() == pytest.approx(x.bill + 0.5)


def test_a_refused_sample_query_names_its_setting(workspace, x):
    window = hours_ago(2)
    use_x(workspace, x, starts=window.start, sample_query="the")
    follow(workspace, window, keywords=[], max_posts=20)
    with pytest.raises(TagtideError, match=r"non-stopword.*source\.sample_query"):
        collect(workspace, window)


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


def test_downtime_is_refilled_from_each_windows_own_money_and_sampled_by_search(workspace, x):
    first, last = hours_ago(4), hours_ago(2)
    x.add(spread(made_up(9000), first.start, last.end))
    ledger = use_x(workspace, x, starts=first.start, limit=24, period="1d")
    follow(workspace, first, budget=1000, max_posts=60)
    x.renamed = True
    x.search_refusals.append(fake_x.RATE_LIMITED)
    collect(workspace, first)
    collect(workspace, last)
    drain(workspace)

    counts = "select count(*) as n from {} where window_start < '{}' group by window_start"
    assert table(workspace, counts.format("samples", last.end))["n"].to_list() == [60] * 3
    tracked = table(workspace, counts.format("matches", last.end))["n"]
    assert len(tracked) == 3
    assert tracked.is_between(100, 160).all()
    assert table(workspace, "from samples")["weight"].sum() == pytest.approx(9000)
    assert lost(workspace)["cause"].str.contains("not running; no money").sum() >= 3
    assert x.bill <= ledger.spent()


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


def test_the_walk_runs_on_search_within_the_samples_money(workspace, x):
    window = hours_ago(2)
    x.add(spread(made_up(20_000), window.start, window.end))
    use_x(workspace, x, starts=window.start)
    follow(workspace, window, keywords=[], max_posts=1200, sampler="weighted-walk")
    collect(workspace, window)
    drain(workspace)
    sample = table(workspace, f"from samples where window_start = '{window.start}'")
    assert 30 < sample.height < x.posts_billed <= 1200
    assert sample["weight"].sum() == pytest.approx(20_000)


def test_search_filters_a_window_for_many_keywords(workspace, x):
    window = hours_ago(2)
    texts = made_up(150)
    x.add(spread(texts, window.start, window.end))
    ledger = use_x(workspace, x, starts=window.start)
    keywords = [text.split()[-1] for text in texts[:120]]
    found = Search(Api(ledger.source), ledger, "tracking", window, 500).filter(window, keywords)
    assert found["keywords"].explode().to_list() == keywords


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


@pytest.mark.parametrize(
    ("keyword", "term"),
    [
        ("AND", '"AND"'),
        ("-flood", '"-flood"'),
        ("from:x", '"from:x"'),
        ('a"b', '"a b"'),
        ("#flood", "#flood"),
        ("#a)", '"#a)"'),
        ("@acme", "@acme"),
        ("acme.com", 'url:"acme.com"'),
        ("flash flood", '("flash" "flood")'),
    ],
)
def test_a_keyword_is_never_an_operator(keyword, term):
    assert syntax.term(keyword) == term


def test_languages_go_in_the_rule():
    assert syntax.rule(["a"], ["en", "es"]) == '"a" (lang:en OR lang:es) -is:retweet'
    assert pl.Series(syntax.queries(["word"] * 200)).str.len_chars().max() <= 512
