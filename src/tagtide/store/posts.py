"""Adding posts, each once."""

from datetime import timedelta

import polars as pl

from tagtide.posts import KEY, POST
from tagtide.store.session import Session

# A platform's hosts may stamp one post with slightly different times.
CLOCK_SLACK = timedelta(days=2)


def add_posts(session: Session, posts: pl.DataFrame) -> int:
    """Store the collected posts that are new and not erased, and count them.

    Only stored posts near them in time are compared, so the cost does not grow with the store.
    """
    posts = without_erased(session, posts)
    if posts.is_empty():
        return 0
    first, last = posts.select(first=pl.min("created_at"), last=pl.max("created_at")).row(0)
    [(added,)] = session.apply(
        "add_posts",
        arrived=posts.select(*POST).unique(KEY, keep="first", maintain_order=True),
        since=first - CLOCK_SLACK,
        until=last + CLOCK_SLACK,
    )
    return int(added)


def without_erased(session: Session, posts: pl.DataFrame) -> pl.DataFrame:
    """The rows, in order, but for erased posts, their reposts and erased authors' posts."""
    if posts.is_empty() or not session.rows("select 1 from tombstones limit 1"):
        return posts
    names = (*KEY, "created_at", "author", "repost_of")
    arrived = posts.with_row_index("position").select(
        "position",
        *(
            (pl.col(n) if n in posts.columns else pl.lit(None)).cast(POST[n]).alias(n)
            for n in names
        ),
    )
    erased = session.query("erased_arrivals", arrived=arrived)["position"]
    return posts.filter(~arrived["position"].is_in(erased.implode()))


def withdraw_import(session: Session, source: str) -> int:
    """Take back a source's imported posts, and count them."""
    # The same posts with other authors would otherwise leave these days looking done.
    session.apply("import_outdate_days", source=source)
    session.rows("delete from steps where run = 'live' and step like '% day=%'")
    [(count,)] = session.rows(
        "update posts set is_imported = false where source = $source and is_imported", source=source
    )
    session.apply("import_withdraw", source=source)
    session.delete("imports", source=source)
    session.delete("verdicts", run="imported", source=source)
    # These name no source, and are rebuilt when next needed.
    session.delete("post_keys")
    return int(count)
