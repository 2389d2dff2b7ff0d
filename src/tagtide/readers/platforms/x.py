"""What all of X's formats have in common."""

import polars as pl

from tagtide.readers.mapping import unescaped

_SNOWFLAKE_EPOCH_MS = 1_288_834_974_657
# Ids were counted up one by one, and held no time, until November 2010.
_FIRST_SNOWFLAKE = 30_000_000_000


def x_columns(
    *, post_id: pl.Expr, created_at: pl.Expr, text: pl.Expr, handle: pl.Expr
) -> dict[str, pl.Expr]:
    """A post with no time of its own takes the one in its id."""
    return {
        "id": post_id,
        "created_at": created_at.fill_null(time_in_id(post_id)),
        "text": unescaped(text),
        "url": pl.format("https://x.com/{}/status/{}", handle.fill_null("i"), post_id),
    }


def time_in_id(post_id: pl.Expr) -> pl.Expr:
    number = post_id.cast(pl.Int64, strict=False)
    milliseconds = number // 2**22 + _SNOWFLAKE_EPOCH_MS
    return pl.when(number >= _FIRST_SNOWFLAKE).then(unix_milliseconds(milliseconds))


def unix_milliseconds(count: pl.Expr) -> pl.Expr:
    return (count * 1000).cast(pl.Datetime("us", "UTC"))


def whole_retweet(own_text: pl.Expr, original_text: pl.Expr) -> pl.Expr:
    """A retweet's own text is cut short, so the original follows its `RT @name: `."""
    opening = own_text.str.extract(r"^RT @\w+: ", 0).fill_null("")
    return pl.coalesce(opening + original_text, own_text)
