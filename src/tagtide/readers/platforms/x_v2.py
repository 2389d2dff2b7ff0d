"""X's API v2 as pages, stream messages, and posts flattened by twarc2.

X is renaming `tweet` to `post` in its fields, so both spellings are read.
"""

from typing import Any

import polars as pl

from tagtide.readers.mapping import TEXT, Format, at, each, kind_of
from tagtide.readers.platforms.x import whole_retweet, x_columns
from tagtide.readers.times import iso_time

_WORDS = {"text": TEXT, "entities": {"hashtags": [{"tag": TEXT}]}}
_CONTENT = {"id": TEXT, **_WORDS, "note_tweet": _WORDS, "note_post": _WORDS}
_REFERENCES = [{"type": TEXT, **_CONTENT}]
_POST = {
    **_CONTENT,
    "created_at": TEXT,
    "lang": TEXT,
    "author_id": TEXT,
    "author": {"username": TEXT},
    "referenced_tweets": _REFERENCES,
    "referenced_posts": _REFERENCES,
}
_AROUND = {
    "includes": {
        "tweets": [_CONTENT],
        "posts": [_CONTENT],
        "users": [{"id": TEXT, "username": TEXT}],
    },
}
_TELLING_FIELDS = {
    "__twarc",
    "edit_history_post_ids",
    "edit_history_tweet_ids",
    "public_metrics",
    "referenced_posts",
    "referenced_tweets",
    "reply_settings",
}


def _content(post: pl.Expr) -> pl.Expr:
    """The whole text, and its tags, which are null where X gave none."""
    parts = (at("note_post", post), at("note_tweet", post), post)
    return pl.coalesce(
        pl.when(at("text", part).is_not_null()).then(
            pl.struct(text=at("text", part), tags=each(at("entities.hashtags", part), "tag"))
        )
        for part in parts
    )


def _with_references(posts: pl.LazyFrame) -> pl.LazyFrame:
    references = pl.coalesce(at("data.referenced_posts"), at("data.referenced_tweets"))

    def reference(*kinds: str) -> pl.Expr:
        return references.list.filter(at("type", pl.element()).is_in(kinds)).list.first()

    return posts.with_columns(
        reply=reference("replied_to"),
        quote=reference("quoted"),
        repost=reference("retweeted", "reposted"),
    ).with_columns(own=_content(at("data")), original=_content(at("repost")))


def _posts(posts: pl.LazyFrame) -> pl.LazyFrame:
    return posts.select(
        "line",
        kind=kind_of(post=at("own").is_not_null()),
        **x_columns(
            post_id=at("data.id"),
            created_at=iso_time(at("data.created_at")),
            text=whole_retweet(at("own.text"), at("original.text")),
            handle=at("handle"),
        ),
        lang=at("data.lang"),
        tags=pl.when(at("original").is_null()).then(at("own.tags")).otherwise(at("original.tags")),
        author=at("data.author_id"),
        reply_to=at("reply.id"),
        quote_of=at("quote.id"),
        repost_of=at("repost.id"),
    )


def _arrange_flat(records: pl.LazyFrame) -> pl.LazyFrame:
    posts = records.select("line", data=pl.struct(*_POST), handle=at("author.username"))
    return _posts(_with_references(posts))


def _arrange_response(records: pl.LazyFrame) -> pl.LazyFrame:
    """Originals and authors come beside the posts, under `includes`."""

    def included(items: pl.Expr, value: pl.Expr) -> pl.LazyFrame:
        rows = records.select("line", item=items).explode("item")
        return rows.select("line", value, key=at("item.id")).unique(["line", "key"], keep="first")

    originals = included(
        pl.coalesce(at("includes.posts"), at("includes.tweets")),
        _content(at("item")).alias("included"),
    )
    authors = included(at("includes.users"), at("item.username").alias("handle"))
    posts = records.select("line", "data")
    if isinstance(posts.collect_schema()["data"], pl.List):
        posts = posts.explode("data")
    posts = _with_references(posts)
    for extra, key in ((originals, "repost.id"), (authors, "data.author_id")):
        posts = posts.with_columns(key=at(key)).join(
            extra, on=["line", "key"], how="left", maintain_order="left"
        )
    return _posts(posts.with_columns(original=pl.coalesce("included", "original")))


def _is_post(record: Any, beside: dict[str, Any]) -> bool:
    """A bare `id` and `text` could be anyone's table, so something must be X's own."""
    if not isinstance(record, dict) or not {"id", "text"} <= record.keys():
        return False
    around = {"includes", "matching_rules", "__twarc"} & beside.keys()
    paged = isinstance(beside.get("meta"), dict) and "result_count" in beside["meta"]
    return bool(around or paged or _TELLING_FIELDS & record.keys())


def _is_page(record: dict[str, Any]) -> bool:
    posts = record.get("data")
    return isinstance(posts, list) and any(_is_post(post, record) for post in posts)


PAGE = Format("X API v2 pages", "x", _is_page, {"data": [_POST], **_AROUND}, _arrange_response)
STREAM = Format(
    "X API v2 stream",
    "x",
    lambda record: _is_post(record.get("data"), record),
    {"data": _POST, **_AROUND},
    _arrange_response,
)
FLAT = Format("X API v2 posts", "x", lambda record: _is_post(record, {}), _POST, _arrange_flat)
