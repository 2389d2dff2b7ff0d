"""Bluesky's Jetstream events, in both protocols, and the posts that its search returns."""

from typing import Any

import polars as pl

from tagtide.posts import TIME
from tagtide.readers.entries import language_code
from tagtide.readers.mapping import NUMBER, TEXT, Format, at, each, kind_of
from tagtide.readers.times import iso_time

_POSTS = "app.bsky.feed.post"
# An account is also marked inactive while its host is out of step, and its posts then stand.
_STILL_THERE = ("desynchronized", "throttled")
_MEDIA = {"external": {"title": TEXT, "description": TEXT}, "images": [{"alt": TEXT}], "alt": TEXT}
_RECORD = {
    "text": TEXT,
    "createdAt": TEXT,
    "langs": [TEXT],
    "tags": [TEXT],
    "facets": [{"features": [{"tag": TEXT}]}],
    "reply": {"parent": {"uri": TEXT}},
    "embed": {**_MEDIA, "media": _MEDIA, "record": {"uri": TEXT, "record": {"uri": TEXT}}},
}
_COMMIT = {"operation": TEXT, "collection": TEXT, "rkey": TEXT, "record": _RECORD}
_ACCOUNT = {"did": TEXT, "account": {"active": "BOOLEAN", "status": TEXT}}


def _from_record(uri: pl.Expr) -> dict[str, pl.Expr]:
    """The columns that come from `record`. Link cards and alt text count as the post's words."""
    words = [at("record.text")]
    for media in (at("record.embed"), at("record.embed.media")):
        alts = each(at("images", media), "alt").list.join("\n").str.strip_chars()
        words += [at("external.title", media), at("external.description", media)]
        words += [alts, at("alt", media)]
    features = each(at("record.facets"), "features")
    in_text = features.list.eval(at("tag", pl.element().explode()))
    quoted = pl.coalesce(at("record.embed.record.uri"), at("record.embed.record.record.uri"))
    page = uri.str.replace("at://", "https://bsky.app/profile/", literal=True)
    return {
        "id": uri,
        "text": pl.concat_str(
            (pl.when(part != "").then(part) for part in words), separator="\n", ignore_nulls=True
        ),
        "lang": language_code(at("record.langs").list.first()),
        "tags": pl.concat_list(in_text.fill_null([]), at("record.tags").fill_null([])),
        "url": page.str.replace(_POSTS, "post", literal=True),
        "reply_to": at("record.reply.parent.uri"),
        "quote_of": pl.when(quoted.str.contains(_POSTS, literal=True)).then(quoted),
    }


def _arrange_v2(records: pl.LazyFrame) -> pl.LazyFrame:
    # A server's operator can overwrite `time`, which is then no place to resume from.
    seen_at = iso_time(pl.coalesce("witnessedAt", "time"))
    return _arrange_events(records.unnest("payload").with_columns(created_at=seen_at))


def _arrange_v1(records: pl.LazyFrame) -> pl.LazyFrame:
    seq = at("time_us")
    return _arrange_events(
        records.unnest("commit").with_columns(created_at=seq.cast(TIME), seq=seq)
    )


def _arrange_events(events: pl.LazyFrame) -> pl.LazyFrame:
    """A post's time is its event's, because the author's app may claim any time."""
    of_post = at("collection") == _POSTS
    uri = pl.when(of_post).then(pl.format(f"at://{{}}/{_POSTS}/{{}}", "did", "rkey"))
    return events.select(
        "line",
        "created_at",
        "seq",
        **_from_record(uri),
        kind=kind_of(
            delete=of_post & (at("operation") == "delete"),
            post=of_post & at("record.text").is_not_null() & at("created_at").is_not_null(),
            malformed=of_post,
            account_gone=~at("account.active")
            & ~at("account.status").is_in(_STILL_THERE).fill_null(False),
            other=at("did").is_not_null(),
        ),
        author="did",
        is_edit=at("operation") == "update",
    )


def _arrange_views(records: pl.LazyFrame) -> pl.LazyFrame:
    return records.select(
        "line",
        **_from_record(at("uri")),
        kind=kind_of(post=at("record.text").is_not_null()),
        created_at=pl.min_horizontal(iso_time(at("record.createdAt")), iso_time(at("indexedAt"))),
        author=at("author.did"),
    )


def _is_v2(record: dict[str, Any]) -> bool:
    payload = record.get("payload")
    return isinstance(payload, dict) and "jetstream" in str(payload.get("$type"))


JETSTREAM = Format(
    "Bluesky Jetstream",
    "bluesky",
    _is_v2,
    {"payload": {**_ACCOUNT, **_COMMIT, "seq": NUMBER, "time": TEXT, "witnessedAt": TEXT}},
    _arrange_v2,
)
JETSTREAM_V1 = Format(
    "Bluesky Jetstream",
    "bluesky",
    lambda record: {"did", "time_us", "kind"} <= record.keys(),
    {**_ACCOUNT, "time_us": NUMBER, "commit": _COMMIT},
    _arrange_v1,
)
POST_VIEW = Format(
    "Bluesky posts",
    "bluesky",
    lambda record: isinstance(record.get("record"), dict) and _POSTS in str(record.get("uri")),
    {"uri": TEXT, "author": {"did": TEXT}, "record": _RECORD, "indexedAt": TEXT},
    _arrange_views,
)
