"""X's messages as entries, with what only live collection needs of them."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from tagtide.readers import messages
from tagtide.readers.entries import as_entries
from tagtide.readers.mapping import NUMBER, TEXT, Shape, at, decode

_VERSIONS = {"id": NUMBER, "edit_history_tweet_ids": [NUMBER], "edit_history_post_ids": [NUMBER]}


def from_stream(
    lines: Sequence[str], keywords: Callable[[pl.Expr], pl.Expr] | None = None
) -> pl.DataFrame:
    """`keywords` names those behind a post's rules. A post with none then counts as `other`."""
    entries = messages.x_v2(lines)
    more = _fields(lines, {"data": _VERSIONS, "matching_rules": [{"id": TEXT, "tag": TEXT}]})
    if keywords:
        own = more.select(keywords=keywords(at("matching_rules")))[entries["line"]]
        is_ours = (pl.col("kind") != "post") | (pl.col("keywords").list.len() > 0)
        kind = pl.when(is_ours).then("kind").otherwise(pl.lit("other"))
        entries = entries.hstack(own).with_columns(kind)
    return _with_edits(entries, more)


def from_page(page: dict[str, Any]) -> pl.DataFrame:
    lines = [json.dumps(page)]
    return _with_edits(messages.x_v2(lines), _fields(lines, {"data": [_VERSIONS]}).explode("data"))


def posts_in(entries: pl.DataFrame) -> pl.DataFrame:
    return entries.filter(pl.col("created_at").is_not_null(), kind="post")


def _fields(lines: Sequence[str], shape: Shape) -> pl.DataFrame:
    return decode(messages.numbered(lines), shape).unnest("fields")


def _with_edits(entries: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
    """An edit is a new post with a higher id, so the versions that it replaces count as deleted."""
    history = pl.coalesce(at("data.edit_history_tweet_ids"), at("data.edit_history_post_ids"))
    notices = (
        posts.select(id=history, current=at("data.id"))
        .explode("id")
        .filter(pl.col("id") < pl.col("current"))
        .select("id", kind=pl.lit("delete"), source=pl.lit("x"), is_edit=False)
    )
    return pl.concat([entries, as_entries(notices)], how="diagonal")
