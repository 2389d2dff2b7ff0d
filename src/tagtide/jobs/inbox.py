"""Loading what the collector has gathered into the store."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import polars as pl

from tagtide.collector import inbox
from tagtide.collector.health import note_growth
from tagtide.errors import PassingFault
from tagtide.jobs.judging import judge
from tagtide.jobs.topics import load_topic
from tagtide.messages import say
from tagtide.posts import KEY
from tagtide.store import Session
from tagtide.store.erasure import edit_posts, erase_authors, erase_posts
from tagtide.store.posts import add_posts, without_erased
from tagtide.text import keywords_in
from tagtide.workspace import Workspace

_BYTES_AT_ONCE = 8_000_000
_FILES_AT_ONCE = 1_000
_JUDGED_AT_ONCE = 20_000
# A platform's servers may stamp one post with slightly different times.
_CLOCK_SLACK = timedelta(hours=1)
_VERDICT = pl.Schema({"on_topic": pl.Boolean, "score": pl.Float32, "topic_version": pl.Int32})
_KIND = pl.col("kind")


def drain(workspace: Workspace) -> list[datetime]:
    """Load the inbox, and give the starts of the windows that it touched.

    A batch's file goes only after its rows are committed, and rows that are there already are
    passed over, so this may be killed or run twice.
    """
    touched: set[datetime] = set()
    with workspace.lock("drain"), workspace.store.lingering():
        for paths in _chunks(inbox.waiting(workspace)):
            rows = pl.read_parquet(paths, glob=False, hive_partitioning=False)
            _load(workspace, rows)
            touched.update(rows["window_start"].drop_nulls().unique())
            for path in paths:
                path.unlink()
    return sorted(touched)


def _chunks(paths: list[Path]) -> Iterator[list[Path]]:
    chunk: list[Path] = []
    size = 0
    for path in paths:
        chunk.append(path)
        size += path.stat().st_size
        if size >= _BYTES_AT_ONCE or len(chunk) == _FILES_AT_ONCE or path == paths[-1]:
            yield chunk
            chunk, size = [], 0


def _load(workspace: Workspace, rows: pl.DataFrame) -> None:
    tracked = rows.filter(_KIND.is_in(["match", "candidate"]))
    judged = [
        _with_keywords(_judged(workspace, posts), rows.filter(kind="keywords"))
        for posts in tracked.partition_by("topic", "window_start", "kind")
    ]
    kept = pl.concat([_unjudged(rows.filter(kind="sample")), *judged])
    with workspace.store.write() as session:
        erase_posts(session, rows.filter(kind="delete"))
        erase_authors(session, rows.filter(kind="account_gone"))
        kept = without_erased(session, kept)
        added = add_posts(session, kept)
        edit_posts(session, rows.filter(kind="edit"))
        _add(session, "add_live_samples", kept.filter(kind="sample").unique(KEY, keep="first"))
        matches = kept.filter(_KIND != "sample").unique(["topic", *KEY], keep="first")
        _add(session, "add_live_matches", matches)
        if not (gaps := rows.filter(kind="gap")).is_empty():
            session.apply("add_live_gaps", arrived=gaps)
    if added:
        size, first, last = kept.select(
            size=pl.col("text").str.len_bytes().mean().fill_null(0),
            first=pl.min("created_at"),
            last=pl.max("created_at"),
        ).row(0)
        note_growth(workspace, added, round(added * size), first, last)


def _judged(workspace: Workspace, posts: pl.DataFrame) -> pl.DataFrame:
    """One topic's posts with their verdicts, less the candidates that are off topic."""
    name = posts["topic"][0]
    try:
        topic = load_topic(workspace, name)
        posts = pl.concat(judge(topic, part) for part in posts.iter_slices(_JUDGED_AT_ONCE))
    except PassingFault:
        raise
    except Exception as fault:  # A user's own classifier may raise anything.
        say(f"The classifier of {name} failed, so {posts.height:,} posts are unjudged: {fault}")
        return _unjudged(posts)
    return posts.filter((_KIND == "match") | pl.col("on_topic")).select(*inbox.ROW, *_VERDICT)


def _with_keywords(posts: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    """Give one topic and window's candidates the keywords that they match."""
    if posts.is_empty() or posts["kind"][0] != "candidate":
        return posts
    own = listed.filter(topic=posts["topic"][0], window_start=posts["window_start"][0])
    return posts.with_columns(keywords_in(posts, own["keywords"][-1].to_list()))


def _unjudged(posts: pl.DataFrame) -> pl.DataFrame:
    return posts.with_columns(pl.lit(None, dtype).alias(name) for name, dtype in _VERDICT.items())


def _add(session: Session, query: str, rows: pl.DataFrame) -> None:
    if not rows.is_empty():
        first, last = rows.select(first=pl.min("created_at"), last=pl.max("created_at")).row(0)
        session.apply(query, arrived=rows, since=first - _CLOCK_SLACK, until=last + _CLOCK_SLACK)
