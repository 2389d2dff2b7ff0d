"""Array types, and the few sparse operations that the steps share."""

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Matrix = sparse.csr_array
NONE = -1


def pairs(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
    """How often each (row, column) occurs."""
    return Matrix((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def members(group: Ints, groups: int) -> Matrix:
    """`[group, item]` is 1 for each item in a group. Items in none have group -1."""
    items = np.flatnonzero(group >= 0)
    return pairs(group[items], items, (groups, len(group)))


def rows_of(matrix: Matrix) -> Ints:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def sums(group: Ints, values: ArrayLike, groups: int) -> Floats:
    return np.bincount(group, values, groups).astype(np.float64)


def places(group: Ints) -> Ints:
    """Each item's place within its group, where the groups are in order."""
    return np.arange(len(group)) - np.searchsorted(group, group)


def best_of_each(group: Ints, scores: Floats, count: int) -> Ints:
    """The `count` highest-scoring items of each group, by group and then best first."""
    order = np.lexsort((-scores, group))
    return order[places(group[order]) < count]


def relabel(group: Ints, new_of_old: Ints) -> Ints:
    """Rename groups, and leave items in none where they are."""
    return np.append(new_of_old, NONE)[group]


def lists(name: str, items: pl.Series, group: Ints, groups: int) -> pl.Series:
    """One list for each group, from items that are in order of group."""
    bounds = np.searchsorted(group, np.arange(groups + 1))
    return pl.Series(name, pa.LargeListArray.from_arrays(bounds, items.to_arrow()))
