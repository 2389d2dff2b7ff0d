"""Fitting examples that were gathered elsewhere to the stream that the classifier will run on.

Such examples differ from the stream in more than their topic: they are full of the names of past
events, and may be shorter. A plain fit learns both, and then accepts any post about Boston. It also
takes the stream's own on-topic posts for ordinary ones, and so learns to reject a new event.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tagtide.topics.features import rows_of
from tagtide.topics.sifting import sift
from tagtide.topics.topic import Marks, Scores

_TELLING_LIFT = 2.0
_HIGHEST_LIFT = 4.0
# A term's lift rises to this as the share of its posts that are found on topic crosses the range.
_MARKING_LIFT, _PURITY_RANGE = 6.0, (0.25, 0.65)
# Brings the lift to the size of the other features, so that it is held back as much as they are.
_LIFT_SCALE = 0.3
_EXAMPLE_IMPORTANCE = 0.55
_FOUND_IMPORTANCE = 3.0
_FALSE_FRIEND_IMPORTANCE = 100.0
_SCRAP_IMPORTANCE = 5.0
_NAMES_DROPPED = 0.65
_MOST_SCRAPS = 20_000
# The examples weigh far more in the fit than the topic does in the stream.
_CAUTION = 0.5


class Lesson(NamedTuple):
    """What one logistic regression is fitted to."""

    presence: sparse.csr_array
    labels: Marks
    importance: Scores
    lift: Scores
    freedom: float
    """scikit-learn's `C`."""
    caution: float = 0.0
    """Taken off every post's log-odds after the fit."""


def transfer(
    presence: sparse.csr_array, content: NDArray[np.intp], on: Marks, off: Marks
) -> Lesson:
    """The rows that are neither `on` nor `off` topic are the stream's. `content` picks words."""
    random = np.random.default_rng(0)
    examples, others, stream = presence[on], presence[off], presence[~on & ~off]
    is_found = sift(stream[:, content], _lift(examples, stream)[content])
    found, ordinary = stream[is_found], stream[~is_found]

    lift = np.minimum(_lift(examples, ordinary), _lift(examples, others)).clip(0, _HIGHEST_LIFT)
    purity = found.sum(axis=0) / (stream.sum(axis=0) + 3)
    lift = np.maximum(lift, np.interp(purity, _PURITY_RANGE, (0, _MARKING_LIFT)))
    is_false_friend = ordinary @ (lift > _TELLING_LIFT).astype(float) > 0

    # Posts about the next event will lack this one's names, so some copies go without them.
    is_name = (lift > _TELLING_LIFT) & (examples.sum(axis=0) > 0.02 * examples.shape[0])
    unnamed = _thinned(examples, 1 - _NAMES_DROPPED * is_name[examples.indices], random)
    # Scraps of ordinary posts show that being short is no sign of the topic.
    whole = ordinary[:_MOST_SCRAPS]
    scraps = _thinned(whole, random.uniform(0, 0.5, whole.shape[0])[rows_of(whole)], random)

    # However many the examples, they must not drown a small stream.
    ratio = stream.shape[0] / on.sum()
    example_importance = _EXAMPLE_IMPORTANCE * min(np.sqrt(ratio), 2 * ratio)
    parts = [
        (examples, True, example_importance),
        (unnamed, True, example_importance),
        (others, False, example_importance),
        (found, True, _FOUND_IMPORTANCE),
        (ordinary[~is_false_friend], False, 1.0),
        (ordinary[is_false_friend], False, _FALSE_FRIEND_IMPORTANCE),
        (scraps, False, _SCRAP_IMPORTANCE),
    ]
    matrices, labels, importance = zip(*parts, strict=True)
    sizes = [matrix.shape[0] for matrix in matrices]
    return Lesson(
        sparse.csr_array(sparse.vstack(matrices)),
        np.repeat(labels, sizes),
        np.repeat(importance, sizes),
        _LIFT_SCALE * lift,
        freedom=1,
        caution=_CAUTION,
    )


def _lift(examples: sparse.csr_array, others: sparse.csr_array) -> Scores:
    """The logarithm of how much commoner each term is in the examples."""
    floor = max(3e-4, 2 / examples.shape[0])
    here, there = (rows.sum(axis=0) / max(rows.shape[0], 1) for rows in (examples, others))
    return np.asarray(np.log((here + floor) / (there + floor)))


def _thinned(
    presence: sparse.csr_array, chance: Scores, random: np.random.Generator
) -> sparse.csr_array:
    """A copy that keeps each stored value with its `chance`."""
    copy = presence.copy()
    copy.data[random.random(copy.nnz) >= chance] = 0
    copy.eliminate_zeros()
    return copy
