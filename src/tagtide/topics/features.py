"""Texts as rows of numbers."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tagtide.text.index import index_all_words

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
    """The words of some texts and those words' pieces. Each distinct word is cut up only once."""

    words_held: sparse.csr_array
    terms: pl.Series
    owners: NDArray[np.int32]
    """The column of `words_held` that each term comes from."""

    @classmethod
    def of(cls, texts: pl.Series) -> Self:
        found, words_held = index_all_words(texts)
        word, column = pl.col("word"), pl.int_range(pl.len())
        is_long = word.str.len_chars() >= _PIECE_LENGTH
        long, of_long = word.filter(is_long), column.filter(is_long)
        pieces = PIECE + long.str.head(_PIECE_LENGTH).append(long.str.tail(_PIECE_LENGTH))
        terms, owners = found.to_frame().select(
            word.append(pieces), column.append(of_long).append(of_long).cast(pl.Int32)
        )
        return cls(words_held, terms, owners.to_numpy())

    def vocabulary(self) -> pl.Series:
        return self.terms.unique().sort()

    def presence(self, vocabulary: Vocabulary) -> sparse.csr_array:
        """1 where a text holds a term of the vocabulary."""
        known, columns = vocabulary.find(self.terms)
        shape = (self.words_held.shape[1], vocabulary.size)
        terms_of = sparse.csr_array((np.ones(len(columns)), (self.owners[known], columns)), shape)
        matrix: sparse.csr_array = self.words_held @ terms_of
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
