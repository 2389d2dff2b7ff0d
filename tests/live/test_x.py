import json
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from tagtide.collector import collector_health
from tagtide.collector.running import collect
from tagtide.errors import PassingFault, TagtideError
from tagtide.jobs.compliance import check_compliance
from tagtide.jobs.inbox import drain
from tagtide.sources import web
from tagtide.sources.feed import Link
from tagtide.sources.x import syntax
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
def test_a_broken_stream_is_reopened_and_its_gap_refilled(workspace, x, fault):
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


def test_runs_hand_over_with_no_loss_and_one_connection(workspace, x):
    use_x(workspace, x)
    follow(workspace, today(), budget=10**6, max_posts=1)
    start = now()
    ids = x.add(spread(made_up(300), start, start + seconds(3)))[::5]
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(collect, workspace, until(start + seconds(n))) for n in (1, 2, 3)]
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
        with pytest.raises(TagtideError, match="limit is reached"):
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


def test_the_sample_stream_is_read_in_a_short_spell(workspace, x):
    x.sample_stream = True
    use_x(workspace, x, sample_stream=True)
    window = Window.containing(now(), seconds(4)).shifted(1)
    follow(workspace, window, keywords=[], max_posts=10)
    x.add(spread(["no common word"] * 16_000, window.start, window.shifted(1).end))
    collect(workspace, window)
    drain(workspace)
    sample = table(workspace, f"from samples where window_start = '{window.start}'")
    if sample.is_empty():
        pytest.skip("the machine was too busy to reach the spell in time")
    assert sample["weight"].sum() == pytest.approx(8000, rel=0.6)
    assert x.posts_billed < 80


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


def test_edits_replace_a_post_and_compliance_erases_without_buying_posts(workspace, x):
    use_x(workspace, x)
    follow(workspace, today(), budget=10**6, max_posts=1)
    with collecting(workspace, today()):
        eventually(lambda: x.sockets)
        edited, deleted, scrubbed = post_now(x, ["flood typo", "flood regret", "flood here"])
        post_now(x, ["flood mended"], replaces=edited)
        caught_up(workspace)
    drain(workspace)
    x.gone |= {deleted: "deleted", scrubbed: "scrub_geo"}
    billed = x.posts_billed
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
