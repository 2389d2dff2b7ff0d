"""X as snscrape and Zeeschuimer save it."""

import polars as pl

from tagtide.readers.mapping import TEXT, Format, at, each, kind_of
from tagtide.readers.platforms.x import whole_retweet, x_columns
from tagtide.readers.platforms.x_v1 import ENTITIES
from tagtide.readers.times import iso_time, twitter_time

_SCRAPED = {"id": TEXT, "content": TEXT, "rawContent": TEXT, "hashtags": [TEXT]}


def _arrange_snscrape(records: pl.LazyFrame) -> pl.LazyFrame:
    text = pl.coalesce("rawContent", "content")
    original = pl.coalesce(at("retweetedTweet.rawContent"), at("retweetedTweet.content"))
    return records.select(
        "line",
        "lang",
        kind=kind_of(post=text.is_not_null() & at("date").is_not_null()),
        **x_columns(
            post_id=at("id"),
            created_at=iso_time(at("date")),
            text=whole_retweet(text, original),
            handle=at("user.username"),
        ),
        tags=pl.coalesce(at("retweetedTweet.hashtags"), "hashtags"),
        author=at("user.id"),
        reply_to="inReplyToTweetId",
        quote_of=at("quotedTweet.id"),
        repost_of=at("retweetedTweet.id"),
    )


SNSCRAPE = Format(
    "snscrape",
    "x",
    lambda record: {"conversationId", "date", "retweetedTweet"} <= record.keys(),
    {
        **_SCRAPED,
        "date": TEXT,
        "lang": TEXT,
        "user": {"id": TEXT, "username": TEXT},
        "inReplyToTweetId": TEXT,
        "quotedTweet": {"id": TEXT},
        "retweetedTweet": _SCRAPED,
    },
    _arrange_snscrape,
)

_LEGACY = {"id_str": TEXT, "full_text": TEXT, "entities": ENTITIES}
_NOTE = {"note_tweet_results": {"result": {"text": TEXT, "entity_set": ENTITIES}}}
_ORIGINAL = {"legacy": _LEGACY, "note_tweet": _NOTE}
_HANDLE = {"screen_name": TEXT}
_SEEN = {
    "core": {"user_results": {"result": {"legacy": _HANDLE, "core": _HANDLE}}},
    "note_tweet": _NOTE,
    "legacy": {
        **_LEGACY,
        "created_at": TEXT,
        "lang": TEXT,
        "user_id_str": TEXT,
        "in_reply_to_status_id_str": TEXT,
        "quoted_status_id_str": TEXT,
        "retweeted_status_result": {"result": {**_ORIGINAL, "tweet": _ORIGINAL}},
    },
}


def _unwrapped(result: pl.Expr, *fields: str) -> pl.Expr:
    """A post whose replies are limited sits one level down, under `tweet`."""
    return pl.struct(pl.coalesce(at(f"tweet.{name}", result), at(name, result)) for name in fields)


def _text(post: str) -> pl.Expr:
    note = at(f"{post}.note_tweet.note_tweet_results.result.text")
    return pl.coalesce(note, at(f"{post}.legacy.full_text"))


def _tags(post: str) -> pl.Expr:
    note = at(f"{post}.note_tweet.note_tweet_results.result.entity_set.hashtags")
    return each(pl.coalesce(note, at(f"{post}.legacy.entities.hashtags")), "text")


def _arrange_zeeschuimer(records: pl.LazyFrame) -> pl.LazyFrame:
    user = at("post.core.user_results.result")
    retweeted = at("post.legacy.retweeted_status_result.result")
    return (
        records.with_columns(post=_unwrapped(at("data"), *_SEEN))
        .with_columns(original=_unwrapped(retweeted, *_ORIGINAL))
        .select(
            "line",
            kind=kind_of(post=_text("post").is_not_null()),
            **x_columns(
                post_id=at("post.legacy.id_str"),
                created_at=twitter_time(at("post.legacy.created_at")),
                text=whole_retweet(_text("post"), _text("original")),
                handle=pl.coalesce(at("core.screen_name", user), at("legacy.screen_name", user)),
            ),
            lang=at("post.legacy.lang"),
            tags=pl.coalesce(_tags("original"), _tags("post")),
            author=at("post.legacy.user_id_str"),
            reply_to=at("post.legacy.in_reply_to_status_id_str"),
            quote_of=at("post.legacy.quoted_status_id_str"),
            repost_of=at("original.legacy.id_str"),
        )
    )


ZEESCHUIMER = Format(
    "Zeeschuimer",
    "x",
    lambda record: record.get("source_platform") in ("twitter.com", "x.com"),
    {"data": {**_SEEN, "tweet": _SEEN}},
    _arrange_zeeschuimer,
)
