"""Fitting examples that were gathered elsewhere to the stream that the classifier will run on.

Such examples differ from the stream in more than their topic: they are full of the names of past
events, and may be shorter. A plain fit learns both, and then accepts any post about Boston.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tagtide.topics.features import rows_of
from tagtide.topics.topic import Marks, Scores

_TELLING_LIFT = 2.0
_HIGHEST_LIFT = 4.0
# Brings the lift to the size of the other features, so that it is held back as much as they are.
_LIFT_SCALE = 0.3
_FALSE_FRIEND_IMPORTANCE = 150.0
_EXAMPLE_IMPORTANCE = 0.6
_NAMES_DROPPED = 0.3
_MOST_FRAGMENTS = 20_000


class Lesson(NamedTuple):
    """What one logistic regression is fitted to."""

    presence: sparse.csr_array
    labels: Marks
    importance: Scores
    lift: Scores
    freedom: float
    """scikit-learn's `C`."""


def transfer(
    presence: sparse.csr_array, content: NDArray[np.intp], on: Marks, off: Marks
) -> Lesson:
    """The rows that are neither `on` nor `off` topic are the stream's. `content` picks words."""
    random = np.random.default_rng(0)
    examples, others, stream = presence[on], presence[off], presence[~on & ~off]
    lift = np.minimum(_lift(examples, stream), _lift(examples, others))
    doubtful = _may_be_on_topic(examples[:, content], stream[:, content])
    false_friends = (stream @ _telling(examples, stream).astype(float) > 0) & ~doubtful

    # Posts about the next event will lack this one's names, so some copies go without them.
    is_name = (lift > _TELLING_LIFT) & (examples.sum(axis=0) > 0.02 * examples.shape[0])
    unnamed = _thinned(examples, 1 - _NAMES_DROPPED * is_name[examples.indices], random)
    # Scraps of ordinary posts show that being short is no sign of the topic.
    ordinary = stream[~doubtful][:_MOST_FRAGMENTS]
    scraps = _thinned(
        ordinary, random.uniform(0, 0.5, ordinary.shape[0])[rows_of(ordinary)], random
    )

    example_importance = _EXAMPLE_IMPORTANCE * max(1, stream.shape[0] / on.sum() / 4) ** 0.5
    if not off.any():
        # Nothing then shows which of the examples' words are only the style of their source.
        example_importance /= 2
    parts = [
        (examples, True, example_importance),
        (unnamed, True, example_importance),
        (others, False, example_importance),
        (stream[~doubtful & ~false_friends], False, 1.0),
        (stream[false_friends], False, _FALSE_FRIEND_IMPORTANCE),
        (scraps, False, 3.0),
    ]
    matrices, labels, importance = zip(*parts, strict=True)
    sizes = [matrix.shape[0] for matrix in matrices]
    return Lesson(
        sparse.csr_array(sparse.vstack(matrices)),
        np.repeat(labels, sizes),
        np.repeat(importance, sizes),
        _LIFT_SCALE * lift.clip(0, _HIGHEST_LIFT),
        freedom=1,
    )


def _lift(examples: sparse.csr_array, others: sparse.csr_array) -> Scores:
    """The logarithm of how much commoner each term is in the examples."""
    floor = max(3e-4, 2 / examples.shape[0])
    here, there = (rows.sum(axis=0) / max(rows.shape[0], 1) for rows in (examples, others))
    return np.asarray(np.log((here + floor) / (there + floor)))


def _telling(examples: sparse.csr_array, stream: sparse.csr_array) -> Marks:
    is_common = examples.sum(axis=0) > 0.004 * examples.shape[0]
    return np.asarray(is_common & (_lift(examples, stream) > _TELLING_LIFT))


def _may_be_on_topic(examples: sparse.csr_array, stream: sparse.csr_array) -> Marks:
    """The stream's posts with a telling word that keeps the company of others there.

    `tornado` does, and `boston` does not.
    """
    lift, posts = _lift(examples, stream).clip(0), stream.sum(axis=0)
    telling = _telling(examples, stream)
    total = stream @ lift
    usual = total.mean()
    company = (stream.T @ total - posts * lift + 3 * usual) / (posts + 3)
    attested = company[telling & (posts >= 5)]
    best = np.quantile(attested, 0.95) if len(attested) else usual
    trusted = telling & (company >= usual + 0.55 * (best - usual))
    return np.asarray(stream @ trusted.astype(float) > 0)


def _thinned(
    presence: sparse.csr_array, chance: Scores, random: np.random.Generator
) -> sparse.csr_array:
    """A copy that keeps each stored value with its `chance`."""
    copy = presence.copy()
    copy.data[random.random(copy.nnz) >= chance] = 0
    copy.eliminate_zeros()
    return copy
