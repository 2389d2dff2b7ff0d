import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from tagtide.errors import TagtideError
from tagtide.jobs.daily import EVENTS, LATTICE, PARTITIONS, candidate_days, link_days
from tagtide.jobs.days import Scope, batches, stale_days, survey
from tagtide.jobs.events import find_events
from tagtide.jobs.topics import add_topic
from tagtide.lattice import METHODS
from tagtide.posts import as_posts
from tagtide.settings import overridden
from tagtide.store import ALL, LIVE
from tests.events.made_up import START, about, chatter, mixed, on_day

DAYS = [START.date() + timedelta(n) for n in range(4)]


def store(workspace, posts, imported=True):
    posts = as_posts(posts.drop("event").with_columns(source=pl.lit("file")))
    with workspace.store.write() as session:
        session.insert("posts", posts.with_columns(is_imported=imported))


def insert(workspace, table, rows):
    with workspace.store.write() as session:
        session.insert(table, rows.with_columns(run=pl.lit(LIVE)))


def sql(workspace, query):
    with workspace.store.write() as session:
        return session.rows(query)


def run(workspace, days=DAYS, topic=ALL, **options):
    """The daily steps without Prefect. Gives the names of those that computed."""
    scope, settings = (
        Scope(workspace, LIVE, topic),
        overridden(workspace.settings().events, **options),
    )
    with workspace.store.lingering():
        computed = {
            step.name
            for batch in batches(scope, survey(scope, days), settings)
            for step in (LATTICE, PARTITIONS, EVENTS)
            if step.bring_up_to_date(batch)
        }
        return computed | ({"stories"} if link_days(scope) else set())


@pytest.fixture
def filled(workspace):
    untagged = about("quake", 20).with_columns(pl.col("text").str.replace_all(r" #\w+", ""))
    days = {0: mixed(20, flood=40), 1: mixed(20, 1, flood=30, quake=50), 3: untagged}
    store(workspace, pl.concat(on_day(day, posts) for day, posts in days.items()))
    return workspace


def test_a_day_that_was_collected_in_part_has_no_growth(workspace):
    posts = pl.concat(on_day(day, mixed(20, day, flood=40)) for day in (0, 1, 2))
    store(workspace, posts.filter(pl.col("created_at") >= START + timedelta(hours=12)))
    run(workspace)
    growths = "select day, count(growth) from events group by day order by day"
    assert sql(workspace, growths)[:2] == [(DAYS[0], 0), (DAYS[1], 1)]


def test_imported_posts_are_judged_before_their_day_is_shown(filled):
    add_topic(filled, "brisca", match=["Brisca"])
    shown = find_events(filled, day=DAYS[1], topic="brisca").assignments.height
    [(named,)] = sql(filled, "select count(*) from verdicts where on_topic")
    assert shown == named > 0


def test_days_are_stored_and_linked(filled):
    assert candidate_days(filled, LIVE) == DAYS
    run(filled)
    assert sql(filled, "select posts, events, note from days order by day") == [
        (60, 1, None),
        (100, 2, None),
        (0, 0, "There are no posts."),
        (20, 1, "No post has a hashtag, so the lattice is empty and only words were used."),
    ]
    assert sql(filled, "select size, status from events order by day, rank") == [
        (40, "new"),
        (50, "new"),
        (30, "continuing"),
        (20, "continuing"),
    ]
    assert sql(filled, "select count(*), count(example) from event_posts") == [(140, 12)]
    totals = "select day, sum(size) from {} group by day order by day"
    tagged = sql(filled, "select day, tagged from days where tagged > 0 order by day")
    nodes = "partition_nodes join lattice_nodes using (run, topic, day, node) where method = 'amsp'"
    assert sql(filled, totals.format("tagsets")) == sql(filled, totals.format(nodes)) == tagged
    assert sql(filled, "select distinct method from partitions order by 1") == [("amsp",), ("mst",)]


@pytest.mark.parametrize("method", METHODS)
def test_each_lattice_method_gives_its_parts_as_events(workspace, method):
    texts = ["#a #b #c sun", "#a #b #c sun", "#d rain", "#e #f", "no tag"]
    store(workspace, on_day(0, pl.DataFrame({"text": texts, "event": None})))
    run(workspace, DAYS[:1], method=method, parts=9, min_size=1)
    parts = f"from partitions where method = '{method}' and rank is not null"
    expected = sql(workspace, f"select rank, label, size {parts} order by rank")
    assert (
        expected and sql(workspace, "select event, label, size from events order by 1") == expected
    )


def test_only_what_changed_is_computed_again(filled):
    run(filled)
    assert run(filled) == set()
    assert run(filled, detail=1.1) == {"events", "stories"}
    assert run(filled, method="mft") == {"partitions", "events", "stories"}
    assert "No post has a hashtag" in sql(filled, "select note from days order by day desc")[0][0]
    sql(filled, "delete from lattice_edges")
    assert run(filled, method="mft") == {"lattice"}


def test_days_that_gain_or_lose_posts_are_stale(filled):
    run(filled)
    scope = Scope(filled, LIVE, ALL)
    assert stale_days(scope, DAYS, None) == []
    assert len(stale_days(scope, DAYS, "mst")) == 4
    store(filled, on_day(2, chatter(3)))
    sql(filled, "delete from posts where id = '0-7'")
    assert [day.day for day in stale_days(scope, DAYS, None)] == [DAYS[0], DAYS[2]]


def test_events_outlive_posts_that_expire(filled):
    run(filled)
    filled.change_settings({"retention_days": 30})
    sql(filled, "delete from posts")
    assert candidate_days(filled, LIVE) == []
    assert find_events(filled, day=DAYS[1]).events["size"].to_list() == [50, 30]


def test_days_done_apart_and_out_of_order_give_the_same_rows(filled):
    run(filled)
    together = [sql(filled, f"from {table} order by all") for table in ("events", "stories")]
    for table in ("days", "events", "stories", "steps"):
        sql(filled, f"delete from {table}")
    for day in reversed(DAYS):
        run(filled, [day])
    assert [sql(filled, f"from {t} order by all") for t in ("events", "stories")] == together


def test_a_huge_day_gives_the_same_parts_without_reading_every_text(filled, monkeypatch):
    run(filled, method="mst")
    query = "select label, size, curve, post_id from events natural join event_posts order by all"
    expected = sql(filled, query)
    for module in ("jobs.days", "events.finding"):
        monkeypatch.setattr(f"tagtide.{module}.MOST_POSTS_READ", 50)
    monkeypatch.setattr("tagtide.jobs.days._BATCH_POSTS", 50)
    run(filled, DAYS[:2])
    assert sql(filled, query) == expected
    assert "mst was used" in sql(filled, "select note from days order by day")[0][0]


def test_days_follow_the_time_zone_and_gaps_mark_them(workspace):
    workspace.change_settings({"time_zone": "America/New_York"})
    store(workspace, pl.concat([on_day(9, about("flood", 48)), on_day(10, about("flood", 48, 1))]))
    noon = START + timedelta(9.5)
    gap = {"source": "x", "gap_start": noon, "gap_end": noon + timedelta(hours=1), "cause": "down"}
    insert(workspace, "gaps", pl.DataFrame(gap | {"refilled": False}))
    run(workspace, candidate_days(workspace, LIVE))
    query = "select day, posts, len(curve), incomplete, at_least from days natural join events"
    assert sql(workspace, f"{query} order by day") == [
        (date(2024, 3, 9), 10, 24, False, False),
        (date(2024, 3, 10), 46, 23, True, True),
        (date(2024, 3, 11), 40, 24, False, False),
    ]


def test_volume_is_corrected_for_the_budget_and_for_a_change_of_keywords(workspace):
    """A steady event is tracked in full, then under a budget, and then by no keyword."""
    posts = on_day(0, about("flood", 6000))
    third, luck = np.arange(6000) // 2000, np.random.default_rng(0).random((2, 6000))
    starts = [START + timedelta(hours=8 * n) for n in range(3)]
    keys = posts.select("created_at", post_id="id", source=pl.lit("file")).with_columns(
        window_start=pl.Series(starts).gather(third), chance=np.array([1, 0.25, 0])[third]
    )
    store(workspace, posts, imported=False)
    matches = keys.filter(luck[0] < keys["chance"].to_numpy())
    topic = pl.lit("t").alias("topic")
    insert(workspace, "matches", matches.with_columns(topic, keywords=["flood"], on_topic=True))
    insert(workspace, "samples", keys.filter(luck[1] < 0.2).drop("chance").with_columns(weight=5.0))
    windows = pl.DataFrame({"window_start": starts}).with_columns(topic)
    insert(
        workspace,
        "keywords",
        windows.with_columns(keyword=pl.Series(["flood", "flood", "x"]), rank=1),
    )
    counts = dict.fromkeys(["keywords", "tracked", "on_topic", "sampled", "sampled_on_topic"], 1)
    ends = pl.col("window_start") + timedelta(hours=8)
    insert(workspace, "windows", windows.with_columns(window_end=ends, evidence=topic, **counts))
    run(workspace, DAYS[:1])
    [(size, curve, at_least)] = sql(workspace, "select size, curve, at_least from events")
    assert size < 3500 and not at_least
    assert np.reshape(curve, (3, 8)).sum(axis=1) == pytest.approx([2000] * 3, rel=0.1)
    sql(workspace, "update windows set sampled = 0")
    run(workspace, DAYS[:1])
    assert sql(workspace, "select at_least, incomplete from days") == [(True, False)]


def test_the_command_shows_stored_events_and_finds_others_afresh(filled, tagtide):
    assert "tagtide run daily" in tagtide("events", "--day", DAYS[1]).err
    run(filled)
    stored = json.loads(tagtide("events", "--day", DAYS[1], "--format", "json").out)
    assert [(event["size"], event["status"]) for event in stored] == [
        (50, "new"),
        (30, "continuing"),
    ]
    assert "Brisca" in stored[0]["examples"][0]["text"]
    assert find_events(filled, day=DAYS[1]).assignments["part"].value_counts().sort(
        "part"
    ).rows() == [
        (None, 20),
        (1, 50),
        (2, 30),
    ]
    assert "#prayforbrisca" in tagtide("events", "--day", DAYS[1], "--method", "mft").out
    assert str(DAYS[3]) in tagtide("events").err
    assert "There are no posts" in tagtide("events", "--day", "2020-01-01").err
    assert "no topic 'nope'" in tagtide("events", "--topic", "nope").err


def test_the_flow_catches_up_and_a_failing_topic_stops_no_other(filled, prefect_server):
    from prefect.artifacts import Artifact

    from tagtide.flows.daily import daily, process_days
    from tagtide.jobs.topics import add_topic

    add_topic(filled, "floods", match=["alderton"])
    assert daily(str(filled.root), DAYS[0]) == DAYS[:1]
    [row] = [row for row in json.loads(Artifact.get("events").data) if row["topic"] == "floods"]
    assert row["posts"] == 40 and "alderton" in row["event"].lower()
    with pytest.raises(TagtideError, match="Topic 'gone' failed"):
        process_days(filled, LIVE, topics=["gone", "floods"])
    assert sql(filled, "select topic, count(*), sum(posts) from days group by 1 order by 1") == [
        ("all", 4, 180),
        ("floods", 4, 70),
    ]
    assert process_days(filled, LIVE) == []
