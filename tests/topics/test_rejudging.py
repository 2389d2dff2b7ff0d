from datetime import timedelta

import polars as pl

from tagtide.flows import launch
from tagtide.jobs.judging import judge_imported
from tagtide.jobs.rejudging import rejudge
from tagtide.jobs.topics import add_topic, change_topic
from tagtide.posts import as_posts
from tagtide.settings import Settings
from tagtide.sources.recording import Recording
from tests.support import rows
from tests.topics.support import START, imported, stream


def test_windows_are_scored_anew_and_only_on_the_days_asked_for(workspace, prefect_server):
    posts = stream(720).drop("on_topic")
    add_topic(workspace, "wet", match=["flood"])
    settings = Settings(window="24h", sampling={"rate": 0.5})
    launch.replay(
        workspace,
        Recording(as_posts(posts.with_columns(source=pl.lit("made")))),
        "wet",
        settings=settings,
        events=False,
    )
    windows = "select tracked, on_topic, topic_version from windows order by window_start"
    before = rows(workspace, windows)
    kept = (
        posts.sort("created_at")
        .group_by_dynamic("created_at", every="1d")
        .agg((pl.col("text").str.contains("flood") & ~pl.col("text").str.contains("rain")).sum())
    )["text"]
    after = [(tracked, count, 2) for (tracked, *_), count in zip(before, kept, strict=True)]
    assert all(0 < new[1] < old[1] for new, old in zip(after, before, strict=True))

    change_topic(workspace, "wet", exclude=["rain"])
    rejudge(workspace, "wet", last=START.date())
    assert rows(workspace, windows) == [after[0], before[1]]
    rejudge(workspace, "wet")
    assert rows(workspace, windows) == after
    assert rejudge(workspace, "wet")["posts"].item() == 0


def test_days_are_those_of_the_workspaces_time_zone(tagtide, workspace, tmp_path):
    posts = stream(720)
    imported(tagtide, tmp_path, posts)
    add_topic(workspace, "wet", match=["flood"])
    assert tagtide("settings", "time_zone=Asia/Tokyo").code == 0
    local = posts["created_at"].dt.convert_time_zone("Asia/Tokyo").dt.date()
    judged = rejudge(workspace, "wet", first=local.min(), last=local.min())["posts"].item()
    assert (
        judged == (local == local.min()).sum() < (posts["created_at"].dt.day() == START.day).sum()
    )


def test_stored_posts_are_judged_again_by_the_new_version(tagtide, workspace, tmp_path):
    posts = stream(500)
    imported(tagtide, tmp_path, posts)
    add_topic(workspace, "wet", match=["flood"])
    span = (START, START + timedelta(days=9))
    assert [judge_imported(workspace, "wet", *span) for _ in range(2)] == [500, 0]
    with workspace.store.write() as session:
        session.rows(
            "insert into matches by name select * replace ('live' as run), [] as keywords, "
            "1 as chance from verdicts"
        )
    tagtide("topic", "change", "wet", "--match", "river")
    assert tagtide("topic", "rejudge", "wet").code == 0
    rivers = posts["text"].str.contains("river").sum()
    with workspace.store.read() as session:
        for table in ("verdicts", "matches"):
            counts = f"select count(*), count(*) filter (on_topic), min(topic_version) from {table}"
            assert session.rows(counts) == [(500, rivers, 2)]
