"""How good a classifier is on its own examples."""

import numpy as np
import polars as pl

from tagtide.topics.corpus import Corpus
from tagtide.topics.training import from_examples

_LEAST_OF_A_CLASS = 5
_MANY_POSTS = 10_000


def cross_validate(corpus: Corpus) -> dict[str, float]:
    """`recall`, and `precision` if there are off-topic examples. Repeats of a text share a fold."""
    if corpus.on.sum() < _LEAST_OF_A_CLASS or 0 < corpus.off.sum() < _LEAST_OF_A_CLASS:
        return {}
    count = 3 if corpus.posts.height > _MANY_POSTS else 5
    folds = folds_of(corpus.posts, count)
    accepted = np.zeros_like(corpus.on)
    for fold in range(count):
        held_out = (folds == fold) & (corpus.on | corpus.off)
        weights = from_examples(corpus, ~held_out).weights
        accepted[held_out] = weights.log_odds(corpus.posts["text"].filter(held_out)) >= 0
    hits = int((accepted & corpus.on).sum())
    quality = {"recall": hits / int(corpus.on.sum())}
    if corpus.off.any():
        quality["precision"] = hits / max(int(accepted.sum()), 1)
    return quality


def folds_of(posts: pl.DataFrame, count: int) -> np.ndarray:
    """Deals each class's distinct texts round the folds."""
    turn = pl.col("gist").rank("dense").over("on_topic") % count
    return posts.with_columns(fold=turn).select(pl.first("fold").over("gist"))["fold"].to_numpy()
