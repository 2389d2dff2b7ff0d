import json
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from tagtide.posts import as_posts
from tagtide.store.posts import add_posts
from tests.support import add_trouble

FIRST = datetime(2024, 5, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)
CHOSEN = [["flood", "rain"], ["flood", "river burst", 'say"so'], ["flood", "river burst", 'say"so']]


@pytest.fixture
def tracked(workspace):
    """Three windows, of which the last kept the keywords of the second and is not scored yet."""
    add_trouble(workspace)
    texts = ["flood as river burst \x1b[31m", "a flood of mail", "dry flood drill", "nothing"]
    with workspace.store.write() as session:
        for number, keywords in enumerate(CHOSEN):
            start = FIRST + number * HOUR
            scope = {"run": "live", "topic": "trouble", "window_start": start}
            expected = {"expected_posts": 4.0 * number, "expected_on_topic": 2.0 * number}
            ranked = {"keyword": keywords, "rank": range(len(keywords))}
            session.insert("keywords", pl.DataFrame(scope | expected | ranked))
            chosen = {"window_end": start + HOUR, "chosen_for": min(start, FIRST + HOUR)}
            limits = {"method": "auto", "max_keywords": 1, "budget": 9, "detail": "{}", "rules": ""}
            session.insert("selections", pl.DataFrame([scope | chosen | limits]))
            ids = [f"{number}-{place}" for place in range(4)]
            posts = pl.DataFrame({"id": ids, "source": "x", "created_at": start, "text": texts})
            add_posts(session, as_posts(posts))
            rows = posts.select("source", "created_at", post_id="id", window_start="created_at")
            rows = rows.with_columns(run=pl.lit("live"))
            session.insert("samples", rows.with_columns(weight=1.0))
            rows = rows.with_columns(
                topic=pl.lit("trouble"), on_topic=pl.Series([True, False, False, True]), score=0.5
            )
            session.insert("verdicts", rows)
            matched = pl.Series([keywords[:2], ["flood"], ["flood"]])
            session.insert("matches", rows[:3].with_columns(keywords=matched, chance=1.0))
    return workspace


def listing(tagtide, *options):
    return json.loads(tagtide("keywords", "--format", "json", *options).out)


def test_the_current_set_with_yields_cost_and_examples(tracked, tagtide):
    x = {"kind": "x", "limit": 9, "period": "1d", "starts": FIRST, "post_price": 0.01}
    tracked.change_settings({"source": x})
    flood, pair, unused = listing(tagtide)
    assert flood | {"examples": flood["examples"][0][:5]} == {
        "keyword": "flood", "change": "kept", "pinned": False, "expected_posts": 8,
        "expected_on_topic": 4, "actual_posts": 3, "actual_on_topic": 1, "cost_posts": 2.5,
        "cost_dollars": 0.025, "examples": "flood",
    }  # fmt: skip
    assert len(set(flood["examples"])) == 3
    assert (pair["change"], pair["cost_posts"]) == ("new", 0.5)
    assert (unused["actual_posts"], unused["examples"]) == (0, [])
    table = tagtide("keywords")
    assert "3 (8)" in table.out
    assert "\x1b" not in table.out
    assert "Went: rain." in table.err


def test_what_came_and_went_and_earlier_sets(tracked, tagtide):
    changes = {row["keyword"]: row["change"] for row in listing(tagtide, "--changes")}
    assert changes == {"river burst": "new", 'say"so': "new", "rain": "dropped"}
    first = listing(tagtide, "--at", "2024-05-01 00:30")
    assert [(row["keyword"], row["expected_posts"]) for row in first] == [
        ("flood", None),
        ("rain", None),
    ]
    assert "by then" in tagtide("keywords", "--at", "2020-01-01").err


def test_steering_is_stored_for_the_topic_and_shapes_the_queries(tracked, tagtide):
    steer = ("--pin", "#Levee,dam", "--ban", "FLOOD", "--languages", "en,es", "--reselect-every", 6)
    assert tagtide("keywords", *steer).code == 0
    assert tagtide("keywords", "--ban", "dam").code == 0
    tracking = tracked.settings().tracking_for("trouble")
    assert (tracking.pin, tracking.ban, tracking.reselect_every) == (
        ("#levee",),
        ("flood", "dam"),
        6,
    )
    assert tracked.settings().tracking.ban == ()
    assert tagtide("keywords", "--query", "x").out == (
        '(#levee OR ("river" "burst") OR "say so") (lang:en OR lang:es) -is:retweet\n'
    )
    assert tagtide("keywords", "--release", "flood,#levee", "--languages", "all").code == 0
    assert tracked.settings().tracking_for("trouble").languages == ()
    assert tagtide("keywords", "--query", "boolean").out == (
        '"flood" OR ("river" AND "burst") OR ("say" AND "so")\n'
    )


def test_the_gap_is_measured_on_the_sample_before(tracked, tagtide):
    [row] = listing(tagtide, "--gap")
    assert row["sample_start"] == (FIRST + HOUR).isoformat()
    assert (row["coverage"], row["bound"], row["is_exact"], row["gap"]) == (0.5, 0.5, True, 0)


def test_bad_requests_change_nothing(workspace, tagtide):
    add_trouble(workspace)
    before = workspace.settings_file.read_text()
    for options, reason in [
        ((), "No keywords have been chosen"),
        (("--topic", "other", "--pin", "a"), "no topic 'other'"),
        (("--pin", "!!"), "cannot be a keyword"),
        (("--pin", "dam", "--ban", "Dam"), "both"),
        (("--pin", ",".join(f"w{n}" for n in range(101))), "limit of 100"),
        (("--release", "dam"), "neither"),
        (("--languages", "English"), "language code"),
    ]:
        result = tagtide("keywords", *options)
        assert result.code == 1
        assert reason in result.err
    assert workspace.settings_file.read_text() == before
