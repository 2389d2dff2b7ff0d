"""Which post holds which word, as a sparse matrix."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from tagtide.text.stop_words import is_stop_word
from tagtide.text.words import in_parallel, words


class WordIndex(NamedTuple):
    """`matrix[post, column]` is 1 where the post holds `vocabulary[column]`, which is sorted."""

    vocabulary: pl.Series
    matrix: sparse.csr_array


def index_words(texts: pl.Series, langs: pl.Series | None = None, min_posts: int = 1) -> WordIndex:
    """Index the words that could be keywords: no stop words, and in at least `min_posts` posts."""
    vocabulary, matrix = index_all_words(texts)
    common = np.bincount(matrix.indices, minlength=len(vocabulary)) >= min_posts
    kept = np.flatnonzero(common & ~is_stop_word(vocabulary, matrix, langs))
    return WordIndex(vocabulary.gather(kept), matrix[:, kept])


def index_all_words(texts: pl.Series) -> WordIndex:
    return _index(texts, words(pl.col("item")))


def index_lists(lists: pl.Series) -> WordIndex:
    """Index any lists of strings, such as words or tags."""
    return _index(lists, pl.col("item").list.drop_nulls())


def _index(values: pl.Series, lists_of: pl.Expr) -> WordIndex:
    names = pl.Categories.random()
    coded = lists_of.cast(pl.List(pl.Categorical(names)))
    lists = in_parallel(values.to_frame("item"), coded)
    codes = lists.explode().drop_nulls().to_physical().to_numpy()
    # Threads hand out codes in any order, so columns go by spelling instead.
    spelt = names.to_series().rename("word")
    used = np.flatnonzero(np.bincount(codes, minlength=len(spelt)))
    ranked = used[spelt.gather(used).arg_sort().to_numpy()]
    column_of = np.zeros(len(spelt), np.int32)
    column_of[ranked] = np.arange(len(ranked))
    bounds = np.zeros(len(lists) + 1, np.int32)
    np.cumsum(lists.list.len().fill_null(0).to_numpy(), out=bounds[1:])
    matrix = sparse.csr_array(
        (np.ones(len(codes), np.float32), column_of[codes], bounds), shape=(len(lists), len(ranked))
    )
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return WordIndex(spelt.gather(ranked), matrix)
