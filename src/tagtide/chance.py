"""Repeatable randomness: a post's luck depends on its id alone, not on its neighbours."""

import numba
import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray


def lottery(ids: pl.Series, purpose: str) -> NDArray[np.float64]:
    """A uniform number in [0, 1) for each id, independent between purposes.

    Polars' own hash may change between releases, and a published sample must not.
    """
    if ids.is_empty():
        return np.empty(0)
    salted = (purpose + ":" + ids).to_arrow().cast(pa.large_string())
    _, offsets, data = salted.buffers()
    bounds = np.frombuffer(offsets, np.int64)[salted.offset : salted.offset + len(ids) + 1]
    return _uniform_hashes(np.frombuffer(data, np.uint8), bounds)


@numba.njit(cache=True, nogil=True)
def _uniform_hashes(data: NDArray[np.uint8], bounds: NDArray[np.int64]) -> NDArray[np.float64]:
    """FNV-1a over each string, then SplitMix64's finaliser to spread near-equal ids."""
    draws = np.empty(len(bounds) - 1)
    for row in range(len(draws)):
        state = np.uint64(0xCBF29CE484222325)
        for position in range(bounds[row], bounds[row + 1]):
            state = (state ^ np.uint64(data[position])) * np.uint64(0x100000001B3)
        state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        state ^= state >> np.uint64(31)
        draws[row] = (state >> np.uint64(11)) / 2.0**53
    return draws
