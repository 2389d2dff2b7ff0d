"""Which post holds which word, as a sparse matrix."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from tagtide.text.stop_words import is_stop_word
from tagtide.text.words import words


class WordIndex(NamedTuple):
    """`matrix[post, column]` is 1 where the post holds `vocabulary[column]`, which is sorted."""

    vocabulary: pl.Series
    matrix: sparse.csr_array


def index_words(texts: pl.Series, langs: pl.Series | None = None, min_posts: int = 1) -> WordIndex:
    """Index the words that could be keywords: no stop words, and in at least `min_posts` posts."""
    vocabulary, matrix = index_lists(texts.to_frame("text").select(words(pl.col("text")))["text"])
    common = np.bincount(matrix.indices, minlength=len(vocabulary)) >= min_posts
    kept = np.flatnonzero(common & ~is_stop_word(vocabulary, matrix, langs))
    return WordIndex(vocabulary.gather(kept), matrix[:, kept])


def index_lists(lists: pl.Series) -> WordIndex:
    """Index any lists of strings, such as words or tags."""
    items = lists.explode().drop_nulls()
    vocabulary = items.unique().sort().rename("word")
    columns = items.cast(pl.Enum(vocabulary)).to_physical().cast(pl.Int32).to_numpy(writable=True)
    bounds = np.zeros(len(lists) + 1, np.int32)
    np.cumsum(lists.list.len().fill_null(0).to_numpy(), out=bounds[1:])
    matrix = sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, bounds), shape=(len(lists), len(vocabulary))
    )
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return WordIndex(vocabulary, matrix)
