import json
from datetime import timedelta

import pytest

from tagtide.collector import effective_settings, population, tags_only
from tagtide.collector.running import collect
from tagtide.jobs.topics import add_topic
from tagtide.settings import Settings
from tagtide.sources.x.ledger import Ledger
from tests.fakes.jetstream import FakeJetstream
from tests.fakes.timeline import made_up, now, spread
from tests.live.support import collecting, eventually, follow, hours_ago, today

MONTH = ("--limit", 300, "--period", "30d")


def on_x(limit=300, period="30d", **more):
    source = {"kind": "x", "limit": limit, "period": period, "starts": now()}
    return Settings(source=source, **more)


def test_bluesky_is_checked_saved_and_shown(tagtide, workspace):
    with FakeJetstream() as fake:
        fake.refusals.append(503)
        assert "does not answer" in tagtide("source", "add", "bluesky", "--url", fake.url).err
        assert workspace.settings().source is None
        assert tagtide("source", "add", "bluesky", "--url", fake.url + "/xrpc").code == 0
        window = hours_ago(2)
        fake.add(spread(made_up(50), window.start, window.shifted(1).end))
        follow(workspace, window)
        collect(workspace, window)
    shown = json.loads(tagtide("source", "show", "--format", "json").out)
    assert {"source", "population", "collected until", "last post"} <= {r["item"] for r in shown}


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["x"], "--limit DOLLARS"),
        (["x", "--limit", "5"], "--period"),
        (["x", "--limit", "nan", "--period", "1d"], "limit"),
        (["x", "--limit", "0.01", "--period", "1d"], "too few posts"),
        (["x", "--limit", "5", "--period", "soon"], "length of time"),
        (["x", *MONTH, "--token-variable", "UNSET_TOKEN"], "Set the environment variable"),
        (["mastodon", "--limit", "5"], "does not take --limit"),
        (["twitter"], "not bluesky, x, mastodon or a file"),
    ],
)
def test_bad_requests_change_nothing(tagtide, workspace, x, arguments, advice):
    result = tagtide("source", "add", *arguments, "--url", x.url)
    assert result.code == 1
    assert advice in result.err
    assert workspace.settings().source is None


def test_x_shows_matches_cost_and_recall_before_any_money_goes(tagtide, workspace, x):
    add_topic(workspace, "floods", match=["flood"])
    with workspace.store.write() as session:
        session.rows("insert into posts (id, source, text) values ('1', 'f', 'a flood in town')")
    result = tagtide("source", "add", "x", "--url", x.url, *MONTH)
    for part in ("83 posts an hour", "every 3h", "[flood] a flood in town", "--for-sampling"):
        assert part in result.err
    assert (result.code, x.bill, workspace.settings().source) == (1, 0, None)


@pytest.mark.parametrize("has_it", [True, False])
def test_the_sample_stream_is_used_where_the_account_has_it(tagtide, workspace, x, has_it):
    x.sample_stream = has_it
    result = tagtide("source", "add", "x", "--url", x.url, *MONTH, "--yes")
    assert workspace.settings().source.sample_stream == has_it
    assert ("1% stream" in result.err) == has_it


def test_adding_x_again_does_not_reset_what_was_spent(tagtide, workspace, x):
    tagtide("source", "add", "x", "--url", x.url, *MONTH, "--yes")
    Ledger(workspace.settings().source).adjust(150, "tracking")
    assert "42 posts an hour" in tagtide("source", "add", "x", *MONTH, "--url", x.url, "--yes").err
    assert "$150.00 of $300.00" in tagtide("source", "show").out


def test_switching_off_stops_the_collector_and_removes_our_rules(tagtide, workspace, x):
    tagtide("source", "add", "x", "--url", x.url, *MONTH, "--yes")
    theirs = x.add_rule("coffee", "theirs")
    follow(workspace, today(), budget=500, max_posts=1)
    with collecting(workspace, today()) as run:
        eventually(lambda: x.sockets)
        assert tagtide("source", "release").code == 0
        assert tagtide("source", "off").code == 0
        run.result()
    assert list(x.rules.values()) == [theirs]
    assert "no source" in tagtide("source", "off").err


def test_mastodon_says_when_a_feed_is_off(tagtide, workspace, mastodon, monkeypatch):
    add = ("source", "add", "mastodon", "--url", mastodon.url)
    mastodon.switched_off |= {("live_feeds", "remote"), ("live_feeds", "local")}
    assert "switched off its public feed" in tagtide(*add, "--feed", "public").err
    assert "switched off its public feed" in tagtide(*add).err
    assert tags_only(workspace.settings())
    monkeypatch.setenv("MASTODON_ACCESS_TOKEN", "wrong")
    assert "read:statuses" in tagtide(*add).err


def test_a_file_is_a_source(tagtide, workspace):
    path = workspace.root / "posts.csv"
    path.write_text("said,created_at\nflood,2024-01-01 10:00\n")
    assert tagtide("source", "add", path, "--text-column", "said").code == 0
    source = workspace.settings().source
    assert (source.kind, source.path, source.columns) == ("recording", path.name, {"text": "said"})


@pytest.mark.parametrize("limit", [5, 300, 15_000])
@pytest.mark.parametrize("chosen", [{}, {"window": "1h"}, {"sampling": {"max_posts": 10**6}}])
def test_windows_and_budgets_follow_the_money(limit, chosen):
    settings = effective_settings(on_x(limit, **chosen), ["a", "b"])
    posts = settings.sampling.max_posts + sum(settings.tracking_for(t).budget for t in "ab")
    affordable = limit / 0.005 * (settings.window_length / timedelta(days=30))
    assert 0.8 * affordable <= posts <= max(3, affordable)
    assert settings.window == chosen.get("window", {5: "1d", 300: "3h", 15_000: "1h"}[limit])


def test_a_sample_from_elsewhere_leaves_the_money_to_tracking_and_gives_no_recall():
    settings = on_x(sample_source={"kind": "bluesky"}, topics={"a": {"budget": 7, "ban": ["b"]}})
    derived = effective_settings(settings, ["a", "b"])
    assert [derived.tracking_for(topic).budget for topic in "ab"] == [7, 118]
    assert derived.tracking_for("a").ban == ("b",)
    assert not population(settings).supports_recall
