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


def draw(
    posts: pl.DataFrame, window: Window, sampling: Sampling, tally: SampleTally
) -> pl.DataFrame:
    """Sample the window's next posts, and give each its `weight`.

    A post's chance depends on the arrivals before it, never on their luck, so weighted totals
    are unbiased. The chances of one window add up to less than `max_posts`.
    """
    if posts.is_empty():
        return posts.with_columns(weight=pl.lit(1.0))
    micros = (posts["created_at"] - window.start).dt.total_microseconds().to_numpy()
    gone = micros / (window.length.total_seconds() * 1e6)
    if tally.first is None:
        tally.first = float(gone[0])
    room = sampling.max_posts - tally.expected
    chances = _chances(gone, tally.first, tally.seen, room, sampling.rate)
    tally.seen += posts.height
    tally.expected += float(chances.sum())
    drawn = lottery(posts["id"], "sample") < chances
    return posts.filter(drawn).with_columns(weight=1 / chances[drawn])


@numba.njit(cache=True, nogil=True)
def _chances(
    gone: NDArray[np.float64], first: float, seen: int, room: float, rate: float
) -> NDArray[np.float64]:
    """Share the room that is left among the posts still expected at the pace so far."""
    chances = np.empty(len(gone))
    for post in range(len(gone)):
        pace = (seen + post + 1) / (max(0.0, gone[post] - first) + _SLACK)
        chances[post] = max(0.0, min(rate, room / (1 + pace * (1 - gone[post] + _SLACK))))
        room -= chances[post]
    return chances
