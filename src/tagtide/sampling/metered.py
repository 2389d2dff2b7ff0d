"""Counting what a sampler costs."""

from collections.abc import Mapping, Sequence

import polars as pl

from tagtide.sources.base import Source
from tagtide.windows import Window


class Metered:
    """A source that counts its requests, and its distinct posts as a platform bills them."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._answers: list[pl.DataFrame] = []

    @property
    def requests(self) -> int:
        return len(self._answers)

    @property
    def fetched(self) -> pl.DataFrame:
        """The `source` and `id` of each post that was delivered."""
        return pl.concat(self._answers).unique(maintain_order=True)

    def sample(self, window: Window, rate: float) -> pl.DataFrame:
        return self._counted(self._source.sample(window, rate))

    def filter(self, window: Window, keywords: Sequence[str]) -> pl.DataFrame:
        return self._counted(self._source.filter(window, keywords))

    def draw(self, window: Window, wanted: Mapping[str, int], seed: int) -> pl.DataFrame:
        return self._counted(self._source.draw(window, wanted, seed))

    def _counted(self, posts: pl.DataFrame) -> pl.DataFrame:
        self._answers.append(posts.select("source", "id"))
        return posts
