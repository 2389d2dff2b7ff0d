"""A file of posts that answers as a live service would: one window, sampled or filtered."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta

import numpy as np
import polars as pl

from tagtide.chance import lottery
from tagtide.errors import TagtideError
from tagtide.text import keywords_in, words
from tagtide.windows import EPOCH, Window, windows_between

MAX_WINDOWS = 100_000


class Recording:
    """`gaps` are the spans in which the platform said that it held posts back."""

    def __init__(
        self, posts: pl.DataFrame, name: str = "recording", gaps: pl.DataFrame | None = None
    ) -> None:
        self.name, self.gaps = name, gaps
        self.posts = posts.drop_nulls("created_at").sort("created_at", "source", "id")
        if self.posts.is_empty():
            raise TagtideError(f"{name} has no post with a time, so there is nothing to replay.")
        self._microseconds = self.posts["created_at"].dt.epoch("us").to_numpy()
        self._indexed: tuple[Window, pl.DataFrame] | None = None
        self._fingerprints: dict[Window, tuple[int, int]] = {}

    @property
    def span(self) -> Window:
        first, last = self.posts["created_at"].gather([0, -1])
        return Window(first, last + timedelta(microseconds=1))

    def windows(self, length: timedelta) -> Iterator[Window]:
        first, last = self.posts["created_at"].gather([0, -1])
        if (last - first) / length > MAX_WINDOWS:
            raise TagtideError(
                f"{self.name} runs from {first:%Y-%m-%d} to {last:%Y-%m-%d}, which is more than "
                f"{MAX_WINDOWS:,} windows. Use a longer --window, or remove stray dates."
            )
        return windows_between(first, last, length)

    def sample(self, window: Window, rate: float) -> pl.DataFrame:
        posts = self.everything(window)
        return posts.filter(lottery(posts["id"], "sample") < rate).with_columns(weight=1 / rate)

    def filter(self, window: Window, keywords: Sequence[str]) -> pl.DataFrame:
        posts = self.everything(window)
        matched = posts.with_columns(keywords_in(posts, keywords))
        return matched.filter(pl.col("keywords").list.len() > 0)

    def draw(self, window: Window, wanted: Mapping[str, int], seed: int) -> pl.DataFrame:
        asked = pl.DataFrame(
            [list(wanted), list(wanted.values())],
            {"keyword": pl.String, "count": pl.Int64},
            orient="col",
        ).join(self._rows_by_word(window), on="keyword", maintain_order="left")
        word = np.repeat(np.arange(asked.height), asked["count"].to_numpy())
        matches = asked["rows"].list.len().to_numpy().astype(np.int64)
        picks = (matches.cumsum() - matches)[word] + np.random.default_rng(seed).integers(
            matches[word]
        )
        rows = asked["rows"].explode().gather(picks)
        return self.everything(window)[rows].with_columns(asked["keyword"].gather(word))

    def everything(self, window: Window) -> pl.DataFrame:
        """What no live service would show. It serves to score a replay, never to steer one."""
        edges = [(edge - EPOCH) // timedelta(microseconds=1) for edge in (window.start, window.end)]
        start, end = np.searchsorted(self._microseconds, edges).tolist()
        return self.posts.slice(start, end - start)

    def fingerprint(self, window: Window) -> tuple[int, int]:
        """Changes when the window's posts do, and not when the rest of the file does."""
        if window not in self._fingerprints:
            posts = self.everything(window)
            self._fingerprints[window] = posts.height, int(posts.hash_rows().sum())
        return self._fingerprints[window]

    def _rows_by_word(self, window: Window) -> pl.DataFrame:
        """Kept for one window, since a walk asks many times."""
        indexed = self._indexed
        if indexed is None or indexed[0] != window:
            rows = (
                self.everything(window)
                .select(keyword=words(pl.col("text")))
                .with_row_index("rows")
                .explode("keyword")
                .group_by("keyword")
                .agg(pl.col("rows").unique().sort())
            )
            self._indexed = indexed = (window, rows)
        return indexed[1]
