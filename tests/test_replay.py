import json
from datetime import timedelta

import polars as pl
import pytest

from tagtide.demo import START, demo_examples
from tagtide.errors import PassingFault, TagtideError
from tagtide.flows import launch
from tagtide.jobs.judging import judge
from tagtide.jobs.topics import add_topic, load_topic
from tagtide.keywords import simulate
from tagtide.settings import Settings
from tagtide.sources.recording import Recording
from tagtide.store.steps import Step
from tagtide.workspace import Workspace
from tests.files.samples import tweet
from tests.support import add_trouble, rows, small_stream, snapshot

pytestmark = pytest.mark.usefixtures("prefect_server")
RESULTS = ("samples", "verdicts", "keywords", "matches", "windows")


def replay(workspace, posts=None, events=False, **tracking):
    settings = Settings(
        window="8h", sampling={"rate": 0.3}, tracking={"max_keywords": 8, "budget": 60} | tracking
    )
    recording = Recording(small_stream() if posts is None else posts)
    return launch.replay(workspace, recording, "trouble", settings=settings, events=events)


@pytest.fixture(autouse=True)
def topic(workspace):
    add_trouble(workspace)


@pytest.fixture
def computed(monkeypatch):
    """The names of the steps that were computed, not taken from the cache."""
    names, commit = [], Step.commit

    def counting(step, *arguments):
        names.append(step.name)
        commit(step, *arguments)

    monkeypatch.setattr(Step, "commit", counting)
    return names


def test_a_files_limit_notices_are_its_replays_gaps(workspace, tmp_path):
    def at(hour):
        return START + timedelta(hours=hour)

    lines = [
        tweet(n, "flood", created_at=f"{at(n / 10):%a %b %d %H:%M:%S +0000 %Y}") for n in range(30)
    ]
    lines.insert(15, {"limit": {"track": 9, "timestamp_ms": f"{at(1.5).timestamp():.0f}000"}})
    (file := tmp_path / "stream.jsonl").write_text("\n".join(map(json.dumps, lines)))
    for _ in range(2):
        [run] = launch.replay(workspace, file, "trouble")["run"].unique()
    assert rows(workspace, "select run, gap_start from gaps") == [(run, at(1.5))]
    assert rows(workspace, "select distinct incomplete from days") == [(True,)]


def test_a_replay_that_is_interrupted_is_not_the_latest(tagtide, workspace, monkeypatch):
    finished = replay(workspace)["run"][0]

    def interrupted(*_):
        raise RuntimeError("Query interrupted")

    monkeypatch.setattr(Step, "commit", interrupted)
    with pytest.raises(KeyboardInterrupt):
        replay(workspace, budget=61)
    assert f"Run {finished}," in tagtide("keywords", "--run", "latest", "--query", "x").err


def test_a_replay_tracks_within_the_budget_and_counts_truly(workspace):
    windows = replay(workspace)
    assert windows["window_start"].to_list() == [START + timedelta(hours=8 * n) for n in range(6)]
    assert windows["tracked"].max() <= 60
    assert windows["on_topic"][1:].min() > 0
    truth = judge(load_topic(workspace, "trouble"), small_stream())
    on_topic = truth.group_by_dynamic("created_at", every="8h").agg(pl.sum("on_topic"))["on_topic"]
    assert windows["true_recall"].to_list() == pytest.approx(list(windows["on_topic"] / on_topic))
    yields = """select sum(actual_posts) = (select sum(len(keywords)) from matches) from keywords"""
    assert rows(workspace, yields) == [(True,)]


def test_a_replay_agrees_with_the_in_memory_simulation(workspace):
    topic = load_topic(workspace, "trouble")
    simulated = simulate(
        judge(topic, small_stream()),
        window=timedelta(hours=8),
        sample_rate=0.3,
        max_keywords=8,
        budget=60,
        method="auto",
        classify=topic.classify,
    )
    assert replay(workspace)["on_topic"].to_list() == simulated["tracked_on_topic"].to_list()


def test_a_rerun_computes_nothing_and_a_new_budget_keeps_the_sample(workspace, computed):
    first = replay(workspace, events=True)
    computed.clear()
    assert replay(workspace, events=True).equals(first)
    assert computed == []
    assert replay(workspace, budget=30)["tracked"].max() <= 30
    assert set(computed) == {"select", "track", "score"}
    assert rows(workspace, "select count(distinct run), count(distinct sample_run) from runs") == [
        (2, 1)
    ]


def test_a_long_replay_groups_its_tasks_with_the_same_result(workspace, computed, monkeypatch):
    first = replay(workspace)
    monkeypatch.setattr("tagtide.flows.replay._MOST_WINDOWS_APART", 2)
    with workspace.store.write() as session:
        session.delete("matches", window_start=START + timedelta(hours=16))
    computed.clear()
    assert replay(workspace).equals(first)
    assert computed == ["track"]


def test_cutting_the_end_off_a_recording_changes_no_earlier_window(workspace, tmp_path):
    cut, other = START + timedelta(hours=29), Workspace(tmp_path / "other").create()
    add_trouble(other)
    replay(workspace)
    replay(other, small_stream().filter(pl.col("created_at") < cut))
    for table in RESULTS:
        earlier = (
            f"select * exclude (run) from {table} where window_start < '2026-03-11' order by all"
        )
        assert rows(other, earlier) == rows(workspace, earlier) != []
    chosen = "select keyword from keywords where window_start = '2026-03-11' order by rank"
    assert rows(other, chosen) == rows(workspace, chosen) != []


def test_the_first_window_starts_from_the_topics_examples(workspace):
    add_topic(workspace, "trouble", examples=demo_examples(300), replace=True)
    assert replay(workspace, max_keywords=40)["on_topic"][0] > 0


def test_keywords_are_kept_between_reselections(workspace):
    replay(workspace, reselect_every=3, pin=["river"])
    chosen = rows(
        workspace, "select hour(chosen_for), day(chosen_for) from selections order by window_start"
    )
    assert chosen == [(0, 10)] * 3 + [(0, 11)] * 3


def test_an_empty_window_and_a_day_without_tags_are_explained(tagtide, workspace, tmp_path):
    posts = small_stream().filter(pl.col("created_at").dt.hour() >= 8)
    posts.select("created_at", pl.col("text").str.replace_all("#", "")).write_csv(
        tmp_path / "a.csv"
    )
    result = tagtide("replay", tmp_path / "a.csv", "--window", "8h", "--format", "json")
    assert result.code == 0
    assert "1 of 5 windows were empty" in result.err
    assert [window["sampled"] > 0 for window in json.loads(result.out)] == [1, 1, 0, 1, 1]
    assert all("tag" in note for (note,) in rows(workspace, "select note from days"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv"),
        (["timeless.csv"], "--time-column"),
        (["good.csv", "--topic", "sport"], "trouble"),
        (["good.csv", "--window", "1s"], "longer --window"),
        (["good.csv", "--sample-rate", "10"], "rate"),
    ],
)
def test_bad_input_is_explained_and_stores_nothing(
    tagtide, workspace, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    small_stream().select("text").write_csv("timeless.csv")
    small_stream().select("text", "created_at").write_csv("good.csv")
    result = tagtide("replay", *arguments)
    assert (result.code, result.out) == (1, "")
    assert message in result.err
    assert snapshot(workspace, ["runs", "posts"]) == {"runs": [], "posts": []}


def test_hourly_runs_play_a_recording_for_all_topics_and_outlive_one_that_fails(
    tagtide, workspace, prefect_server
):
    small_stream().select("id", "created_at", "text").write_parquet(workspace.root / "day.parquet")
    workspace.change_settings(
        {"source": {"kind": "recording", "path": "day.parquet"}, "window": "1d"}
    )
    add_topic(workspace, "broken", function="tests.support:always_fails")
    assert "the model fell over" in tagtide("run", "hourly").err
    tagtide("run", "hourly")
    assert "played to its end" in tagtide("run", "hourly").err
    scored = rows(
        workspace, "select run, day(window_start) from windows where topic = 'trouble' order by all"
    )
    assert scored == [("live", 10), ("live", 11)]
    with prefect_server.client() as api:
        [artifact] = json.loads(api.get("/artifacts/windows/latest").json()["data"])[-1:]
    assert artifact["window (UTC)"] == "2026-03-11 00:00"


@pytest.mark.parametrize(
    ("fault", "attempts"), [(PassingFault, 2), (TagtideError, 1), (KeyError, 1)]
)
def test_only_passing_faults_are_retried(fault, attempts):
    from tagtide.tasks.step import step_task

    calls = []

    @step_task("flaky")
    def flaky():
        calls.append(1)
        if len(calls) == 1:
            raise fault("no")

    state = flaky(return_state=True)
    assert (len(calls), state.is_completed()) == (attempts, attempts == 2)
