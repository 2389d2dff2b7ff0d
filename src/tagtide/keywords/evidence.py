"""Classified posts in the form that selection reads: an index of words, and a weight a post."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tagtide.chance import lottery
from tagtide.keywords.selection import Floats
from tagtide.text import keywords_in
from tagtide.text.index import WordIndex, index_lists, index_words


@dataclass(eq=False)
class Evidence:
    """`posts` has text, tags, on_topic and weight, and its rows are those of `index`."""

    posts: pl.DataFrame
    index: WordIndex
    _matches: tuple[tuple[str, ...], sparse.csr_array] | None = field(default=None, repr=False)

    @classmethod
    def of(cls, posts: pl.DataFrame, tags_only: bool) -> "Evidence":
        if not tags_only:
            return cls(posts, index_words(posts["text"], posts.get_column("lang", default=None)))
        tags, matrix = index_lists(posts["tags"])
        return cls(posts, WordIndex("#" + tags, matrix))

    @cached_property
    def weight(self) -> Floats:
        return self.posts["weight"].cast(pl.Float64).to_numpy()

    @cached_property
    def on_topic(self) -> NDArray[np.bool_]:
        return self.posts["on_topic"].to_numpy()

    @cached_property
    def word_keys(self) -> Floats:
        """Numbers that stand for the words, since they merge across windows faster than text."""
        return lottery(self.index.vocabulary, "word")

    def matches(self, keywords: tuple[str, ...]) -> sparse.csr_array:
        """Posts by keywords, for those that the index need not hold, such as a user's own."""
        if self._matches is None or self._matches[0] != keywords:
            found = keywords_in(self.posts, keywords)
            columns = found.explode().cast(pl.Enum(keywords)).to_physical().to_numpy()
            bounds = np.append(0, found.list.len().cum_sum().to_numpy()).astype(np.int32)
            parts = (np.ones(len(columns), np.float32), columns.astype(np.int32), bounds)
            self._matches = keywords, sparse.csr_array(parts, (len(found), len(keywords)))
        return self._matches[1]
