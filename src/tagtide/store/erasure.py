"""Removing posts from every table, and keeping them out. `jobs.erasure` then clears the disk."""

from datetime import UTC, datetime, timedelta

import polars as pl

from tagtide.posts import DETAIL_DIGITS, KEY, TABLE_MARK, TIME
from tagtide.store.post_keys import ALWAYS, Span, find_posts, spans_around, within
from tagtide.store.posts import CLOCK_SLACK
from tagtide.store.rewording import terms_of
from tagtide.store.session import Session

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
    return _erase(session, find_posts(session, keys.rename({"id": "name"}), ["id", "repost_of"]))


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
    theirs = find_posts(session, authors.select("source", name="author"), ["author"])
    is_covered = (pl.col("created_at") <= pl.col("posted_until")).fill_null(True)
    return erase_posts(session, theirs.join(authors, on=["source", "author"]).filter(is_covered))


def edit_posts(session: Session, edits: pl.DataFrame) -> int:
    """Give stored posts their new `text` and `tags`, and count them. The old text is purged."""
    edits = edits.select(*KEY, "text", "tags").unique(KEY, keep="last")
    if edits.is_empty():
        return 0
    old = find_posts(session, edits.select("source", name="id"), ["id"])
    old = old.join(edits, on=KEY, suffix="_new")
    old = old.filter(pl.col("text").ne_missing(pl.col("text_new")))
    if old.is_empty():
        return 0
    _note_for_purge(session, old)
    session.rows(
        "delete from labels where (source, post_id) in (select (source, id) from old)", old=old
    )
    for span in spans_around(old["created_at"], timedelta()):
        session.rows(
            "update posts set text = text_new, tags = tags_new from edited where "
            f"posts.source = edited.source and posts.id = edited.id and {within(span)}",
            edited=old.select(*KEY, "text_new", "tags_new"),
        )
    return old.height


def expire_posts(session: Session, before: datetime) -> int:
    """Erase the posts made before a time, and count them. They leave no tombstones."""
    old = within((ALWAYS[0], before))
    [(count,)] = session.rows(f"select count(*) from posts where {old}")
    if count:
        session.rows(
            "insert into erasures (created_at) "
            f"select distinct date_trunc('hour', created_at) from posts where {old}"
        )
        _delete(session, f"(from posts where {old})", [(ALWAYS[0], before + CLOCK_SLACK)])
    return int(count)


def _bury(session: Session, notices: pl.DataFrame, hashed: str, lasting: bool) -> None:
    today = datetime.now(UTC).date()
    session.rows("delete from tombstones where expires_on < $today", today=today)
    expires_on = None if lasting else today + timedelta(NOTICE_DAYS)
    until = "posted_until" if "posted_until" in notices.columns else "null"
    session.rows(
        f"insert into tombstones select {hashed}, $expires_on::date, {until}, source from notices",
        notices=notices,
        expires_on=expires_on,
    )


def _note_for_purge(session: Session, posts: pl.DataFrame) -> None:
    session.apply("note_erasures", erased=posts.with_columns(terms=terms_of(posts)))


def _erase(session: Session, erased: pl.DataFrame) -> int:
    if erased.is_empty():
        return 0
    if (rows := erased.filter(pl.col("source").str.contains(TABLE_MARK))).height:
        twins = session.query("other_readings", table_rows=rows, digits=DETAIL_DIGITS)
        erased = pl.concat([erased, twins]).unique(KEY)
    _note_for_purge(session, erased)
    keys = erased.select(KEY)
    _bury(session, keys, "post_hash(source, id)", lasting=True)
    _delete(session, "erased", spans_around(erased["created_at"], CLOCK_SLACK), erased=keys)
    return erased.height


def _delete(session: Session, doomed: str, spans: list[Span], **frames: pl.DataFrame) -> None:
    """Delete the posts of the relation `doomed`, which lie in `spans`, wherever they appear."""
    keys = f"(select (source, id) from {doomed})"
    hashes = f"(select key_of(source, id) from {doomed})"
    targets = [
        *(
            (table, time, f"(source, post_id) in {keys}")
            for table, time in session.apply("tables_of_posts")
        ),
        ("post_keys", "created_at", f"post_key in {hashes}"),
        ("posts", "created_at", f"(source, id) in {keys}"),
    ]
    for table, time, is_doomed in targets:
        when = " or ".join(within(span, time) for span in spans) if time and all(spans) else "true"
        session.rows(f"delete from {table} where ({when}) and {is_doomed}", **frames)
