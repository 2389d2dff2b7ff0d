"""A bounded sample of a stream whose volume is not known in advance."""

import numba
import numpy as np
import polars as pl
from numpy.typing import NDArray

from tagtide.chance import lottery
from tagtide.collector.state import SampleTally
from tagtide.settings import Sampling
from tagtide.windows import Window

# As a share of the window: it steadies the first guesses of the pace, and keeps room to the end.
_SLACK = 0.05
# As a share of the mean chance so far. Without it, a burst's few sampled posts get huge weights.
_FLOOR = 0.25


def draw(
    posts: pl.DataFrame, window: Window, sampling: Sampling, tally: SampleTally
) -> pl.DataFrame:
    """Sample the window's next posts, and give each its `weight`.

    A post's chance depends on the arrivals before it, never on their luck, so weighted totals
    are unbiased. The chances add up to less than `max_posts`, unless a late burst needs more.
    """
    if posts.is_empty():
        return posts.with_columns(weight=pl.lit(1.0))
    micros = (posts["created_at"] - window.start).dt.total_microseconds().to_numpy()
    gone = micros / (window.length.total_seconds() * 1e6)
    if tally.first is None:
        tally.first = float(gone[0])
    chances = _chances(
        gone, tally.first, tally.seen, float(tally.expected), sampling.max_posts, sampling.rate
    )
    tally.seen += posts.height
    tally.expected += float(chances.sum())
    drawn = lottery(posts["id"], "sample") < chances
    return posts.filter(drawn).with_columns(weight=1 / chances[drawn])


@numba.njit(cache=True, nogil=True)
def _chances(
    gone: NDArray[np.float64], first: float, seen: int, expected: float, most: int, rate: float
) -> NDArray[np.float64]:
    """Share the room that is left among the posts still expected at the pace so far."""
    chances = np.empty(len(gone))
    for post in range(len(gone)):
        seen += 1
        pace = seen / (max(0.0, gone[post] - first) + _SLACK)
        share = (most - expected) / (1 + pace * (1 - gone[post] + _SLACK))
        chances[post] = min(rate, max(share, _FLOOR * expected / seen))
        expected += chances[post]
    return chances
