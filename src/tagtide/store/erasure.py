"""Removing posts from every table, and keeping them out. `jobs.erasure` then clears the disk."""

from datetime import UTC, datetime, timedelta

import polars as pl

from tagtide.posts import KEY, TIME
from tagtide.store.session import Session
from tagtide.text import words

NOTICE_DAYS = 7
"""How long a notice is kept for a post that was never stored: longer than any stream replays."""


def erase_posts(session: Session, keys: pl.DataFrame, *, lasting: bool = False) -> int:
    """Erase the posts with these `source` and `id`, and their reposts, and count them.

    A post that was stored never comes back. Others are kept out for `NOTICE_DAYS`, or for good
    if `lasting`.
    """
    keys = keys.select(KEY).drop_nulls().unique()
    if keys.is_empty():
        return 0
    _bury(session, keys, "post_hash(source, id)", lasting)
    return _erase(session, session.query("posts_by_key", notices=keys))


def erase_authors(session: Session, authors: pl.DataFrame, *, lasting: bool = False) -> int:
    """Erase every post by these `source` and `author`, and count them.

    If `lasting`, nothing of theirs is stored again. Otherwise, as for an account that may come
    back, only posts up to the notice's `created_at` (by default, now) are erased and kept out.
    """
    noticed = pl.col("created_at") if "created_at" in authors.columns else pl.lit(None)
    until = pl.lit(None) if lasting else noticed.cast(TIME).fill_null(datetime.now(UTC))
    authors = authors.select("source", "author", posted_until=until.cast(TIME))
    authors = authors.drop_nulls(["source", "author"]).unique()
    if authors.is_empty():
        return 0
    _bury(session, authors, "author_hash(source, author)", lasting)
    return erase_posts(session, session.query("posts_by_author", notices=authors))


def edit_posts(session: Session, edits: pl.DataFrame) -> int:
    """Give stored posts their new `text` and `tags`, and count them. The old text is purged."""
    edits = edits.select(*KEY, "text", "tags").unique(KEY, keep="last")
    if edits.is_empty():
        return 0
    old = session.query("posts_by_key", notices=edits.select(KEY))
    old = old.join(edits, on=KEY, suffix="_new").filter(
        pl.col("text").ne_missing(pl.col("text_new"))
    )
    if old.height:
        _note_for_purge(session, old)
        session.rows(
            "update posts set text = text_new, tags = tags_new from edited "
            "where posts.source = edited.source and posts.id = edited.id",
            edited=old.select(*KEY, "text_new", "tags_new"),
        )
    return old.height


def _bury(session: Session, notices: pl.DataFrame, hashed: str, lasting: bool) -> None:
    expires_on = None if lasting else datetime.now(UTC).date() + timedelta(NOTICE_DAYS)
    until = "posted_until" if "posted_until" in notices.columns else "null"
    session.rows(
        f"insert into tombstones select {hashed}, $expires_on::date, {until} from notices",
        notices=notices,
        expires_on=expires_on,
    )


def _note_for_purge(session: Session, posts: pl.DataFrame) -> None:
    terms = words(pl.col("text")).list.concat(pl.col("tags").fill_null([])).list.unique()
    session.apply("note_erasures", erased=posts.with_columns(terms=terms))


def _erase(session: Session, erased: pl.DataFrame) -> int:
    if erased.is_empty():
        return 0
    _note_for_purge(session, erased)
    keys = erased.select(KEY)
    _bury(session, keys, "post_hash(source, id)", lasting=True)
    referring = session.rows(
        "select table_name from duckdb_columns() where column_name = 'post_id'"
    )
    for table, column in [*((table, "post_id") for (table,) in referring), ("posts", "id")]:
        session.rows(
            f"delete from {table} where (source, {column}) in (select (source, id) from erased)",
            erased=keys,
        )
    return erased.height
