"""Correcting a classifier with the user's labels, and choosing the posts to ask about."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from tagtide.topics.features import Terms, Vocabulary
from tagtide.topics.linear import Weights
from tagtide.topics.topic import Scores

# How far labels are expected to move a word's weight, and the intercept, as variances.
_WORD_VARIANCE = 50.0
_INTERCEPT_VARIANCE = 0.3


def refine(weights: Weights, labels: pl.DataFrame) -> Weights:
    """Fit a correction to `labels` (`text`, `on_topic`), in place of any earlier one.

    It is a logistic regression that starts from the classifier's own log-odds, so a few labels
    change little, and many have the last word.
    """
    base = _without_labels(weights)
    if labels.is_empty():
        return base
    base = _with_words_of(base, labels["text"])
    offset, answers = base.log_odds(labels["text"]), labels["on_topic"].to_numpy()
    features = base.features(labels["text"])[:, :-1]
    used = np.unique(features.indices)
    features = features[:, used]
    variance = np.append(np.full(len(used), _WORD_VARIANCE), _INTERCEPT_VARIANCE)

    def loss(shift: Scores) -> tuple[float, Scores]:
        log_odds = offset + features @ shift[:-1] + shift[-1]
        errors = expit(log_odds) - answers
        misfit = (np.logaddexp(0, log_odds) - answers * log_odds).sum()
        slope = np.append(features.T @ errors, errors.sum()) + shift / variance
        return float(misfit + (shift**2 / variance).sum() / 2), slope

    shift = minimize(loss, np.zeros(len(variance)), jac=True, method="L-BFGS-B").x.round(4)
    from_labels = np.zeros(base.words.height)
    from_labels[used] = shift[:-1]
    return replace(
        base,
        words=base.words.with_columns(pl.col("weight") + from_labels, from_labels=from_labels),
        intercept=base.intercept + float(shift[-1]),
        intercept_from_labels=float(shift[-1]),
    )


def most_useful(weights: Weights, texts: pl.Series) -> NDArray[np.intp]:
    """The texts' positions, from the one that the classifier is least sure of."""
    return np.argsort(np.abs(weights.log_odds(texts)), kind="stable")


def _without_labels(weights: Weights) -> Weights:
    own = (pl.col("weight") - pl.col("from_labels")).round(5)
    words = weights.words.with_columns(weight=own, from_labels=0.0)
    return replace(
        weights,
        words=words.filter((pl.col("weight") != 0) | (pl.col("lift") != 0)),
        intercept=round(weights.intercept - weights.intercept_from_labels, 5),
        intercept_from_labels=0.0,
    )


def _with_words_of(weights: Weights, texts: pl.Series) -> Weights:
    """Add the texts' new terms, with no weight yet."""
    terms = Terms.of(texts)
    found = terms.vocabulary()
    uses = found.to_frame().with_columns(len=terms.presence(Vocabulary(found)).sum(axis=0))
    new = uses.join(weights.words, on="word", how="anti")
    rarity = 1 + ((1 + len(texts)) / (1 + pl.col("len"))).log().round(5)
    new = new.select("word", rarity=rarity, lift=0.0, weight=0.0, from_labels=0.0)
    return replace(weights, words=pl.concat([weights.words, new]).sort("word"))
