"""The random walk from post to post through shared words (Li, Wang and Chang, Algorithm 2)."""

from collections import Counter

import numpy as np
import polars as pl

from tagtide.sources.base import Source
from tagtide.text import words
from tagtide.windows import Window

JUMP_WEIGHT = 0.1
"""The paper's λ. In the long run a post is visited in proportion to its words plus this."""
DEGREE = pl.col("words").list.len() + JUMP_WEIGHT
_PLACE_IN_QUEUE = pl.int_range(pl.len()).over("keyword").alias("place")


def with_words(posts: pl.DataFrame) -> pl.DataFrame:
    return posts.with_columns(words=words(pl.col("text")).list.unique(maintain_order=True))


def walk(
    source: Source, window: Window, seeds: pl.DataFrame, steps: int, random: np.random.Generator
) -> pl.DataFrame:
    """Every post visited by one walker for each seed, in `steps` steps each.

    `seeds` is a uniform sample with its `words`. Walkers start on seeds picked in proportion to
    their degree. That is already the walk's long-run distribution, so no step is burnt.
    """
    degrees = seeds.select(DEGREE).to_series().to_numpy()
    marks = (np.arange(seeds.height) + random.random()) * degrees.mean()
    walkers = seeds[np.searchsorted(degrees.cumsum()[:-1], marks)]
    matches = _MatchCache(source, window, seeds.clear(), random)
    visits = []
    for steps_left in reversed(range(steps)):
        # One draw both tosses the coin and picks the word: past the last word lies the jump.
        choice = (DEGREE * pl.Series(random.random(walkers.height))).floor().cast(pl.Int64)
        walkers = walkers.with_columns(keyword=pl.col("words").list.get(choice, null_on_oob=True))
        jumps = seeds[random.integers(seeds.height, size=walkers["keyword"].null_count())]
        moved = matches.follow(walkers.drop_nulls("keyword"), fetch_ahead=steps_left > 1)
        walkers = pl.concat([moved, jumps])
        visits.append(walkers)
    return pl.concat(visits)


class _MatchCache:
    """Serves all walkers from one request a step, and keeps spare matches of common words."""

    def __init__(
        self, source: Source, window: Window, no_posts: pl.DataFrame, random: np.random.Generator
    ) -> None:
        self._source, self._window, self._random = source, window, random
        self._columns = no_posts.columns
        self._spare = no_posts.with_columns(keyword=pl.lit(None, pl.String))

    def follow(self, walkers: pl.DataFrame, fetch_ahead: bool) -> pl.DataFrame:
        """Move each walker to a match of its `keyword`. One whose word has none stays put."""
        self._fetch(Counter(walkers["keyword"]), fetch_ahead)
        queue, offers = (frame.with_columns(_PLACE_IN_QUEUE) for frame in (walkers, self._spare))
        turn = ["keyword", "place"]
        moved = offers.join(queue, on=turn, how="semi", maintain_order="left")
        stuck = queue.join(offers, on=turn, how="anti", maintain_order="left")
        self._spare = offers.join(queue, on=turn, how="anti", maintain_order="left").drop("place")
        return pl.concat([moved, stuck]).select(self._columns)

    def _fetch(self, demand: Counter[str], fetch_ahead: bool) -> None:
        wanted = demand - Counter(self._spare["keyword"])
        if fetch_ahead:
            # Spares are paid for too, so only words that several walkers chose get any.
            wanted.update({word: demand[word] - 1 for word in wanted})
        if wanted:
            seed = int(self._random.integers(2**63))
            fetched = with_words(self._source.draw(self._window, wanted, seed))
            # A platform may match more loosely than our tokenizer, which would skew the walk.
            fetched = fetched.filter(pl.col("words").list.contains(pl.col("keyword")))
            self._spare = pl.concat([self._spare, fetched.select(self._spare.columns)])
