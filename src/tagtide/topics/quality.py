"""How good a classifier is: on its own examples, and on posts drawn at random."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import betaincinv

from tagtide.topics.corpus import Corpus
from tagtide.topics.training import from_examples

_LEAST_OF_A_CLASS = 5
_MANY_POSTS = 10_000
_TAILS = (0.025, 0.975)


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


class Stratum(NamedTuple):
    """The posts that got one verdict: how many there are, were audited, and were on topic."""

    size: float
    audited: int
    on_topic: int


class Estimate(NamedTuple):
    value: float | None
    low: float | None
    high: float | None


_UNKNOWN = Estimate(None, None, None)


def audited_precision(accepted: Stratum) -> Estimate:
    """With the 95% Clopper-Pearson interval."""
    hits, misses = accepted.on_topic, accepted.audited - accepted.on_topic
    if not accepted.audited:
        return _UNKNOWN
    low = betaincinv(hits, misses + 1, _TAILS[0]) if hits else 0
    high = betaincinv(hits + 1, misses, _TAILS[1]) if misses else 1
    return Estimate(hits / accepted.audited, float(low), float(high))


def audited_recall(accepted: Stratum, rejected: Stratum) -> Estimate:
    """With a 95% interval from each stratum's Jeffreys posterior, scaled by the stratum's size."""
    strata = (accepted, rejected)
    if not all(stratum.audited and stratum.size for stratum in strata):
        return _UNKNOWN
    caught, missed = (size * on_topic / audited for size, audited, on_topic in strata)
    if not caught + missed:
        return _UNKNOWN
    random = np.random.default_rng(0)
    may_catch, may_miss = (
        size * random.beta(on_topic + 0.5, audited - on_topic + 0.5, 20_000)
        for size, audited, on_topic in strata
    )
    low, high = np.quantile(may_catch / (may_catch + may_miss), _TAILS)
    recall = caught / (caught + missed)
    return Estimate(recall, min(float(low), recall), max(float(high), recall))
