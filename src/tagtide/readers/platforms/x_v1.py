"""Twitter's API v1.1, and the account archive, which wraps the same posts."""

from typing import Any

import polars as pl

from tagtide.readers.mapping import NUMBER, TEXT, Format, at, each, kind_of
from tagtide.readers.platforms.x import unix_milliseconds, whole_retweet, x_columns
from tagtide.readers.times import iso_time, twitter_time

ENTITIES = {"hashtags": [{"text": TEXT}]}
_CONTENT = {
    "id": TEXT,
    "id_str": TEXT,
    "text": TEXT,
    "full_text": TEXT,
    "entities": ENTITIES,
    "extended_tweet": {"full_text": TEXT, "entities": ENTITIES},
}
_TWEET = {
    **_CONTENT,
    "created_at": TEXT,
    "lang": TEXT,
    "user": {"id_str": TEXT, "screen_name": TEXT},
    "in_reply_to_status_id_str": TEXT,
    "quoted_status_id_str": TEXT,
    "retweeted_status": _CONTENT,
    "delete": {"status": {"id": TEXT, "id_str": TEXT}},
    "limit": {"track": NUMBER, "timestamp_ms": NUMBER},
}


def _text(tweet: pl.Expr | None = None) -> pl.Expr:
    return pl.coalesce(at(p, tweet) for p in ("extended_tweet.full_text", "full_text", "text"))


def _tags(tweet: pl.Expr | None = None) -> pl.Expr:
    given = (at(path, tweet) for path in ("extended_tweet.entities", "entities"))
    return pl.coalesce(each(at("hashtags", entities), "text") for entities in given)


def _arrange(records: pl.LazyFrame) -> pl.LazyFrame:
    original = at("retweeted_status")
    ids = ("id_str", "id", "delete.status.id_str", "delete.status.id")
    return records.select(
        "line",
        "lang",
        kind=kind_of(
            delete=at("delete.status").is_not_null(),
            limit=at("limit.track").is_not_null(),
            post=_text().is_not_null(),
        ),
        **x_columns(
            post_id=pl.coalesce(map(at, ids)),
            created_at=twitter_time(at("created_at")).fill_null(
                unix_milliseconds(at("limit.timestamp_ms"))
            ),
            text=whole_retweet(_text(), _text(original)),
            handle=at("user.screen_name"),
        ),
        tags=pl.coalesce(_tags(original), _tags()),
        author=at("user.id_str"),
        reply_to="in_reply_to_status_id_str",
        quote_of="quoted_status_id_str",
        repost_of=pl.coalesce(at("id_str", original), at("id", original)),
    )


def _is_tweet(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    is_notice = len(record) == 1 and isinstance(record.get("delete", record.get("limit")), dict)
    return is_notice or ("id_str" in record and isinstance(record.get("entities"), dict))


def _arrange_long_texts(records: pl.LazyFrame) -> pl.LazyFrame:
    text = at("noteTweet.core.text")
    return records.select(
        "line",
        kind=pl.when(text.is_not_null()).then(pl.lit("long text")),
        created_at=iso_time(at("noteTweet.createdAt")),
        text=text,
        tags=pl.lit(None, pl.List(pl.String)),
    )


TWEET = Format("Twitter v1.1", "x", _is_tweet, _TWEET, _arrange)
ACCOUNT_ARCHIVE = Format(
    "X account archive",
    "x",
    lambda record: _is_tweet(record.get("tweet")),
    {"tweet": _TWEET},
    lambda records: _arrange(records.unnest("tweet")),
)
LONG_TEXTS = Format(
    ACCOUNT_ARCHIVE.name,
    "x",
    lambda record: isinstance(record.get("noteTweet"), dict),
    {"noteTweet": {"createdAt": TEXT, "core": {"text": TEXT}}},
    _arrange_long_texts,
)
