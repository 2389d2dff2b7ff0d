"""What the hourly steps may ask of a source."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import polars as pl

from tagtide.windows import Window


class Source(Protocol):
    """A source that answers for one window at a time, with posts in the order they arrived."""

    def sample(self, window: Window, rate: float) -> pl.DataFrame:
        """A uniform sample of the window, with the `weight` of posts that each stands for."""

    def filter(self, window: Window, keywords: Sequence[str]) -> pl.DataFrame:
        """The window's posts that match any keyword, with the `keywords` that each matched."""

    def draw(self, window: Window, wanted: Mapping[str, int], seed: int) -> pl.DataFrame:
        """For each word, that many of its matches, each picked at random, with the `keyword`.

        This is the random walk's merged request. Picks are independent, so a post may come
        twice. A word may get fewer than it asked for, or none.
        """
