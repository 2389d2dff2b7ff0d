"""Texts as rows of numbers."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tagtide.text.words import in_parallel, words

PIECE = "~"
"""Marks a word's first or last five letters, which tie `flooding` and `#yycflood` to `flood`."""
_PIECE_LENGTH = 5


class Vocabulary:
    """Looks terms up by their 64-bit hash. A cast to an Enum costs milliseconds however few."""

    def __init__(self, terms: pl.Series) -> None:
        hashes = terms.hash().to_numpy()
        self.size = len(terms)
        self._columns = np.argsort(hashes).astype(np.int32)
        # The last entry is where a search lands that passes every hash.
        self._hashes = np.append(hashes[self._columns], np.uint64(2**64 - 1))

    def find(self, terms: pl.Series) -> tuple[NDArray[np.bool_], NDArray[np.int32]]:
        """Which terms are known, and those terms' columns."""
        hashes = terms.hash().to_numpy()
        places = np.searchsorted(self._hashes, hashes)
        known = self._hashes[places] == hashes
        return known, self._columns[places[known]]


class Terms(NamedTuple):
    """Every word and piece of `height` texts, each beside its text's row."""

    rows: NDArray[np.int32]
    terms: pl.Series
    height: int

    @classmethod
    def of(cls, texts: pl.Series) -> Self:
        lists = in_parallel(texts.to_frame("text"), words(pl.col("text")))
        found = lists.explode()
        rows = np.repeat(np.arange(len(lists), dtype=np.int32), lists.list.len().to_numpy())
        is_long = found.str.len_chars() >= _PIECE_LENGTH
        long, long_rows = found.filter(is_long), rows[is_long.to_numpy()]
        pieces = PIECE + long.str.head(_PIECE_LENGTH).append(long.str.tail(_PIECE_LENGTH))
        terms = found.append(pieces).rename("word")
        return cls(np.concatenate([rows, long_rows, long_rows]), terms, len(lists))

    def vocabulary(self) -> pl.Series:
        return self.terms.unique().sort()

    def presence(self, vocabulary: Vocabulary) -> sparse.csr_array:
        """1 where a text holds a term of the vocabulary."""
        known, columns = vocabulary.find(self.terms)
        shape = (self.height, vocabulary.size)
        matrix = sparse.csr_array((np.ones(len(columns)), (self.rows[known], columns)), shape)
        matrix.data[:] = 1
        return matrix


def rows_of(matrix: sparse.csr_array) -> NDArray[np.int64]:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def rarity_in(presence: sparse.csr_array) -> NDArray[np.float64]:
    return np.asarray(1 + np.log((1 + presence.shape[0]) / (1 + presence.sum(axis=0))))


def weigh(
    presence: sparse.csr_array, rarity: NDArray[np.float64], lift: NDArray[np.float64]
) -> sparse.csr_array:
    """Rows of unit length in which a term counts by its rarity, then each row's highest lift.

    That last column lets one telling word speak for a post, however long the rest of it is.
    """
    count, size = presence.shape
    rows, values = rows_of(presence), rarity[presence.indices]
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    highest = np.zeros(count)
    np.maximum.at(highest, rows, lift[presence.indices])
    ends = presence.indptr[1:]
    return sparse.csr_array(
        (
            np.insert(values, ends, highest),
            np.insert(presence.indices, ends, size),
            presence.indptr + np.arange(count + 1, dtype=np.int32),
        ),
        shape=(count, size + 1),
    )
