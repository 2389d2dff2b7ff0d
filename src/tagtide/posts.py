"""The one shape that posts have everywhere, whatever file or platform they came from."""

import polars as pl

from tagtide.text import hashtags
from tagtide.text.words import in_parallel

TIME = pl.Datetime("us", "UTC")
KEY = ("source", "id")
POST = pl.Schema(
    {
        "id": pl.String(),
        "source": pl.String(),
        "created_at": TIME,
        "text": pl.String(),
        "lang": pl.String(),
        "tags": pl.List(pl.String),
        "author": pl.String(),
        "url": pl.String(),
        "reply_to": pl.String(),
        "quote_of": pl.String(),
        "repost_of": pl.String(),
    }
)

# A table's source ends in a mark of its first rows' words, and then one of their ids and times.
WORD_DIGITS, DETAIL_DIGITS = 8, 6
TABLE_MARK = f"-[0-9a-f]{{{WORD_DIGITS + DETAIL_DIGITS}}}$"


def as_posts(frame: pl.DataFrame) -> pl.DataFrame:
    """Give a frame the columns of `POST`, then its own. Null tags are read from the text."""
    frame = frame.with_columns(
        (pl.col(name) if name in frame.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in POST.items()
    ).head(frame.height)
    if frame["tags"].has_nulls():
        untagged_text = pl.when(pl.col("tags").is_null()).then(pl.col("text"))
        frame = frame.with_columns(
            in_parallel(frame, pl.col("tags").fill_null(hashtags(untagged_text)))
        )
    return frame.select(*POST, pl.exclude(*POST))
