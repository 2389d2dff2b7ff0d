"""Finding posts by key or author without reading every id in the store.

A notice does not say when its post was made, and ids are long. `post_keys` holds their hashes.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import polars as pl

from tagtide.store.session import Session

Span = tuple[datetime, datetime] | None
"""The first and last time to look at; None stands for the posts with no time."""
ALWAYS = (datetime(1, 1, 2, tzinfo=UTC), datetime(9999, 12, 30, tzinfo=UTC))
_MOST_SPANS = 30
_TICK = timedelta(microseconds=1)


def spans_around(times: pl.Series, slack: timedelta) -> list[Span]:
    """Few spans that hold every time, and `slack` on either side."""
    known = times.drop_nulls().unique().sort()
    spans: list[Span] = [None] if times.has_nulls() else []
    if known.is_empty():
        return spans
    gaps = known.diff().drop_nulls()
    widest = gaps.arg_sort(descending=True).head(
        min(int((gaps > 2 * slack).sum()), _MOST_SPANS - 1)
    )
    ends = [*sorted(widest), len(known) - 1]
    starts = [0, *(end + 1 for end in ends[:-1])]
    return spans + [(known[a] - slack, known[b] + slack) for a, b in zip(starts, ends, strict=True)]


def within(span: Span, column: str = "created_at") -> str:
    """A condition with literal times, by which DuckDB skips the rest of a table."""
    if span is None:
        return f"{column} is null"
    return "{} between timestamptz '{}' and timestamptz '{}'".format(column, *span)


def find_posts(session: Session, names: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """The stored posts that have a `source` and `name` of `names` in any of the columns `by`."""
    _catch_up(session)
    keys = {"id": "post_key", "repost_of": "repost_key", "author": "author_key"}
    times = session.frame(
        " union ".join(
            f"select created_at from post_keys where {keys[column]} in "
            "(select key_of(source, name) from names)"
            for column in by
        ),
        names=names,
    )["created_at"]
    named = " or ".join(
        f"(source, {column}) in (select (source, name) from names)" for column in by
    )
    conditions = [within(span) for span in spans_around(times, _TICK)] or ["false"]
    return pl.concat(
        session.frame(
            "select source, id, created_at, text, tags, author from posts "
            f"where {when} and ({named})",
            names=names,
        )
        for when in conditions
    )


def _catch_up(session: Session) -> None:
    """Index the newest posts. If others came late or were imported, index their hours anew."""
    [(latest,)] = session.rows("select max(created_at) from post_keys")
    _index(session, (latest + _TICK, ALWAYS[1]) if latest else ALWAYS)
    [(is_whole,)] = session.rows(
        "select (select count(*) from posts) = count(*) "
        "from post_keys where hasher = key_of('a', 'b')"
    )
    if not is_whole:
        for span in spans_around(session.query("unindexed_hours")["hour"], timedelta(hours=1)):
            session.rows(f"delete from post_keys where {within(span)}")
            _index(session, span)


def _index(session: Session, span: Span) -> None:
    session.rows(
        "insert into post_keys select created_at, key_of(source, id), key_of(source, repost_of), "
        f"key_of(source, author), key_of('a', 'b') from posts where {within(span)}"
    )
