"""The frame that every format is turned into: one row for each thing that a file or stream says."""

import polars as pl

from tagtide.posts import POST
from tagtide.text import normalise_tag
from tagtide.text.normalise import fold

ENTRY = pl.Schema(
    {
        "line": pl.Int64(),
        # post, delete (of `id`), account_gone (of `author`), limit, long text (of some post),
        # private, other or malformed
        "kind": pl.String(),
        **POST,
        "is_edit": pl.Boolean(),
        "seq": pl.Int64(),
    }
)
KEPT = "kept:"
"""Marks a column that the caller asked to keep, whose name may be one of the above."""


def as_entries(frame: pl.DataFrame) -> pl.DataFrame:
    """Give a frame the columns of `ENTRY`, then its own."""
    present = set(frame.columns)
    columns = (
        (pl.col(name) if name in present else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in ENTRY.items()
    )
    return frame.select(*columns, pl.exclude(*ENTRY))


def language_code(language: pl.Expr) -> pl.Expr:
    """`pt-BR` as `pt`."""
    return fold(language).str.extract(r"[a-z]+", 0)


def stored_tags(tags: pl.Expr) -> pl.Expr:
    """A list of tags as it is stored: normalised, and each once."""
    tag = pl.element()
    normalised = tags.list.eval(normalise_tag(tag)).list.filter(tag != "")
    return normalised.list.unique(maintain_order=True)
