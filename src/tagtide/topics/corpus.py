"""The posts that a classifier is trained on."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tagtide.text.stop_words import is_stop_word
from tagtide.text.words import in_parallel, words
from tagtide.topics.features import PIECE, Terms, Vocabulary, rarity_in

EXAMPLE = pl.Schema({"text": pl.String(), "lang": pl.String(), "on_topic": pl.Boolean()})
LEAST_BACKGROUND = 200


def gist(posts: pl.DataFrame) -> pl.Series:
    """What the repeats of a text share, whatever their case, links, mentions and `RT`."""
    joined = words(pl.col("text")).list.join(" ").str.strip_prefix("rt ")
    return in_parallel(posts, joined).rename("gist")


def unlike(posts: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The posts that repeat none of the others."""
    if others.is_empty():
        return posts
    return posts.filter(~gist(posts).is_in(gist(others).implode()))


class Corpus:
    """Distinct posts with their terms. `on_topic` is null for those that are only background."""

    def __init__(self, posts: pl.DataFrame) -> None:
        is_given = pl.col("on_topic").is_not_null()
        self.posts = (
            posts.with_columns(gist(posts))
            .filter(pl.col("gist") != "", is_given | ~is_given.any().over("gist"))
            .unique(["gist", "on_topic"], keep="first", maintain_order=True)
        )
        self.on, self.off = (
            self.posts["on_topic"].eq_missing(side).to_numpy() for side in (True, False)
        )
        terms = Terms.of(self.posts["text"])
        vocabulary = terms.vocabulary()
        presence = terms.presence(Vocabulary(vocabulary)).sorted_indices()
        # A word seen once tells little, and would keep a trace of that one post.
        least = 2 if self.posts.height >= LEAST_BACKGROUND else 1
        kept = np.flatnonzero(presence.sum(axis=0) >= least)
        self.vocabulary, self.presence = vocabulary.gather(kept), presence[:, kept]
        self.rarity = rarity_in(self.presence)

    @cached_property
    def content(self) -> NDArray[np.intp]:
        """The columns of whole words that are not stop words."""
        whole = np.flatnonzero(~self.vocabulary.str.starts_with(PIECE).to_numpy())
        vocabulary, presence = self.vocabulary.gather(whole), self.presence[:, whole]
        return whole[~is_stop_word(vocabulary, presence, self.posts["lang"])]
