"""X's messages as entries, with what only live collection needs of them."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import polars as pl

from tagtide.readers import messages
from tagtide.readers.entries import as_entries


def from_stream(
    lines: Sequence[str], keywords: Callable[[list[dict[str, str]]], list[str]] | None = None
) -> pl.DataFrame:
    """With `keywords`, those go in `rules`, and posts that have none count as `other`."""
    parsed = [_object(line) for line in lines]
    entries = messages.x_v2(lines)
    if keywords:
        own = [keywords(message.get("matching_rules") or []) for message in parsed]
        rules = pl.Series("rules", own, pl.List(pl.String)).gather(entries["line"])
        is_ours = (pl.col("kind") != "post") | (pl.col("rules").list.len() > 0)
        kind = pl.when(is_ours).then("kind").otherwise(pl.lit("other"))
        entries = entries.with_columns(rules).with_columns(kind)
    return _with_edits(entries, [message.get("data") for message in parsed])


def from_page(page: dict[str, Any]) -> pl.DataFrame:
    return _with_edits(messages.x_v2([json.dumps(page)]), page.get("data", []))


def posts_in(entries: pl.DataFrame) -> pl.DataFrame:
    return entries.filter(pl.col("created_at").is_not_null(), kind="post")


def _with_edits(entries: pl.DataFrame, posts: Sequence[Any]) -> pl.DataFrame:
    """An edit is a new post, so the versions that it replaces count as deleted."""
    replaced = pl.DataFrame({"id": list(_earlier_versions(posts))}, {"id": pl.String})
    notices = replaced.with_columns(kind=pl.lit("delete"), source=pl.lit("x"), is_edit=False)
    return pl.concat([entries, as_entries(notices)]) if notices.height else entries


def _earlier_versions(posts: Sequence[Any]) -> Iterator[str]:
    for post in posts:
        if isinstance(post, dict):
            history = post.get("edit_history_tweet_ids") or post.get("edit_history_post_ids") or []
            if post.get("id") in history:
                yield from history[: history.index(post["id"])]


def _object(line: str) -> dict[str, Any]:
    try:
        return dict(json.loads(line))
    except (ValueError, TypeError, RecursionError):
        return {}
