"""Giving posts a topic's verdict."""

from collections.abc import Sequence
from datetime import date, datetime

import polars as pl

from tagtide.jobs.topics import load_topic
from tagtide.store import ALL, LIVE
from tagtide.topics import THRESHOLD, Topic
from tagtide.windows import Window
from tagtide.workspace import Workspace


def judge(topic: Topic, posts: pl.DataFrame) -> pl.DataFrame:
    """The posts, with `on_topic`, `score` and `topic_version`."""
    scores = topic.classify(posts["text"])
    return posts.with_columns(
        pl.Series("on_topic", scores >= THRESHOLD),
        pl.Series("score", scores, pl.Float32),
        topic_version=pl.lit(topic.version, pl.Int32),
    )


def judge_days(workspace: Workspace, run: str, name: str, days: Sequence[date]) -> None:
    """An imported post is in a topic's day only once it has been judged."""
    if days and run == LIVE and name != ALL:
        zone, topic = workspace.settings().time_zone, load_topic(workspace, name)
        for day in days:
            span = Window.of_day(day, zone)
            judge_imported(workspace, topic, span.start, span.end)


def judge_imported(
    workspace: Workspace, topic: Topic | str, since: datetime, until: datetime
) -> int:
    """Judge the span's imported posts that the topic's version has not, and count them."""
    topic = load_topic(workspace, topic) if isinstance(topic, str) else topic
    span = {"topic": topic.name, "version": topic.version, "since": since, "until": until}
    posts = workspace.store.query("unjudged_imports", **span)
    if posts.is_empty():
        return 0
    verdicts = judge(topic, posts).drop("text").rename({"id": "post_id"})
    verdicts = verdicts.with_columns(
        run=pl.lit("imported"),
        topic=pl.lit(topic.name),
        window_start=pl.col("created_at").dt.truncate("1d"),
    )
    with workspace.store.write() as session:
        # Another process may have judged the same posts meanwhile.
        waiting = session.query("unjudged_imports", **span).select("source", post_id="id")
        verdicts = verdicts.join(waiting, on=["source", "post_id"], how="semi")
        session.rows(
            "delete from verdicts where run = 'imported' and topic = $topic and "
            "topic_version <> $version and created_at >= $since and created_at < $until",
            **span,
        )
        session.insert("verdicts", verdicts)
    return verdicts.height
