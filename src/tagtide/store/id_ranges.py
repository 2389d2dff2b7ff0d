"""Knowing, without a search, that a batch of posts is new.

A search reads every stored id, so one for each batch would make a large import quadratic. Most
large files are in the order of their ids, and each batch then lies outside all that is stored.
"""

import polars as pl

from tagtide.store.session import Session


class IdRanges:
    def __init__(self) -> None:
        self._ranges: pl.DataFrame | None = None

    def may_hold(self, session: Session, posts: pl.DataFrame) -> bool:
        """False only if none of these keys is stored."""
        [(count,)] = session.rows("select count(*) from posts")
        # Another process may have stored posts since the last batch.
        if self._ranges is None or self._ranges["posts"].sum() != count:
            self._ranges = session.query("import_id_ranges")
        pairs = _ranges_of(posts).join(self._ranges, on=["source", "length"], suffix="_stored")
        return bool(
            ((pairs["low"] <= pairs["high_stored"]) & (pairs["high"] >= pairs["low_stored"])).any()
        )

    def add(self, posts: pl.DataFrame) -> None:
        """Take note of posts that were just stored."""
        if self._ranges is not None:
            self._ranges = pl.concat([self._ranges, _ranges_of(posts)])


def _ranges_of(posts: pl.DataFrame) -> pl.DataFrame:
    id_ = pl.col("id")
    groups = posts.lazy().group_by("source", length=id_.str.len_bytes().cast(pl.Int32))
    return groups.agg(low=id_.min(), high=id_.max(), posts=pl.len().cast(pl.Int64)).collect()
