"""Mastodon's statuses, alone or inside the frames of its stream."""

import polars as pl

from tagtide.readers.entries import language_code
from tagtide.readers.mapping import TEXT, Format, at, decode, each, kind_of, unescaped
from tagtide.readers.times import iso_time

_CONTENT = {
    "id": TEXT,
    "content": TEXT,
    "spoiler_text": TEXT,
    "language": TEXT,
    "tags": [{"name": TEXT}],
}
_STATUS = {
    **_CONTENT,
    "uri": TEXT,
    "created_at": TEXT,
    "visibility": TEXT,
    "account": {"acct": TEXT},
    "in_reply_to_id": TEXT,
    "quote": {"quoted_status": {"id": TEXT}, "quoted_status_id": TEXT},
    "reblog": _CONTENT,
}


def _plain(html: pl.Expr) -> pl.Expr:
    """Links and hashtags are split over inline elements, so only blocks leave a break."""
    broken = html.str.replace_all(r"</p>", "\n\n").str.replace_all(
        r"<br\s*/?>|</(?:li|h\d|pre|blockquote|div)>", "\n"
    )
    return unescaped(broken.str.replace_all(r"<[^>]*>", "")).str.strip_chars()


def _arrange(statuses: pl.LazyFrame) -> pl.LazyFrame:
    """The id is the server's own, as in its delete notices. `url` is the same on every server."""

    def boosted_or_own(name: str) -> pl.Expr:
        return pl.coalesce(at(f"reblog.{name}"), name)

    account, warning = at("account.acct"), boosted_or_own("spoiler_text")
    home = at("uri").str.extract(r"^https?://([^/]+)")
    words = (pl.when(warning != "").then(warning), _plain(boosted_or_own("content")))
    return statuses.select(
        "line",
        "id",
        kind=kind_of(
            private=at("visibility").is_in(["private", "direct"]),
            post=boosted_or_own("content").is_not_null(),
        ),
        created_at=iso_time(at("created_at")),
        text=pl.concat_str(words, separator="\n\n", ignore_nulls=True),
        lang=language_code(boosted_or_own("language")),
        tags=each(boosted_or_own("tags"), "name"),
        author=pl.when(account.str.contains("@") | home.is_null())
        .then(account)
        .otherwise(account + "@" + home),
        url="uri",
        reply_to="in_reply_to_id",
        quote_of=pl.coalesce(at("quote.quoted_status.id"), at("quote.quoted_status_id")),
        repost_of=at("reblog.id"),
    )


def _arrange_stream(records: pl.LazyFrame) -> pl.LazyFrame:
    """A frame's payload is a status as a JSON string, or the bare id of a deleted one."""
    frames = records.collect()
    updates = frames.filter(at("event").is_in(["update", "status.update"]))
    statuses = decode(updates.select("line", json="payload"), _STATUS).lazy().unnest("fields")
    posts = _arrange(statuses).with_columns(
        at("kind").fill_null("malformed"), is_edit=pl.lit(updates["event"] == "status.update")
    )
    deletes = frames.filter(event="delete").select("line", id="payload", kind=pl.lit("delete"))
    return pl.concat([posts, deletes.lazy()], how="diagonal")


STATUS = Format(
    "Mastodon",
    "mastodon",
    lambda record: {"content", "uri"} <= record.keys() and isinstance(record.get("account"), dict),
    _STATUS,
    _arrange,
)
STREAM = Format(
    "Mastodon stream",
    "mastodon",
    lambda record: {"event", "payload"} <= record.keys(),
    {"event": TEXT, "payload": TEXT},
    _arrange_stream,
)
