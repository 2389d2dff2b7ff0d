"""Names for the flat arrays that the kernels take, and ragged rows kept in them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int32]
Counts = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

NONE = -1


def bounds_of(lengths: NDArray[Any]) -> Counts:
    """Where each row of these lengths starts, and then where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def ids_where(flags: Flags) -> Ids:
    return np.flatnonzero(flags).astype(np.int32)


def renumber(kept: Flags) -> Ids:
    """Consecutive numbers for the places that are kept. The others' numbers mean nothing."""
    numbers = np.cumsum(kept, dtype=np.int32)
    numbers -= 1
    return numbers


def starts_of_runs(ordered: NDArray[Any]) -> Flags:
    """Whether each value differs from the one before it."""
    starts = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts
