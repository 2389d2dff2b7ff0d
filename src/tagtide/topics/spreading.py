"""Finding the unmarked posts that keep the same company as the marked ones."""

import numpy as np
from scipy import sparse
from sklearn.isotonic import IsotonicRegression

from tagtide.topics.features import rows_of
from tagtide.topics.topic import Marks, Scores

_ROUNDS = 12
_PRIOR_POSTS = 4


def spread(presence: sparse.csr_array, marked: Marks, ruled_out: Marks) -> Marks:
    """Guess which posts are on topic, given that the `marked` ones are.

    `presence` must lack the words that marked them, or nothing else would be learned.
    """
    guessed = marked
    for _ in range(_ROUNDS):
        if guessed.all() or not guessed.any():
            break
        before, guessed = guessed, marked.copy()
        free = ~ruled_out
        guessed[free] |= like_marked(company(presence, before)[free], marked[free], before.sum())
        if np.array_equal(before, guessed):
            break
    return guessed


def company(presence: sparse.csr_array, guessed: Marks) -> Scores:
    """How far each post's words lean to the topic in the other posts that use them."""
    rows, columns, share = rows_of(presence), presence.indices, guessed.mean()
    on_topic = (presence.T @ guessed.astype(float))[columns] - guessed[rows]
    others = presence.sum(axis=0)[columns] - 1
    leaning = np.log(
        (on_topic / share + _PRIOR_POSTS) / ((others - on_topic) / (1 - share) + _PRIOR_POSTS)
    )
    lengths = np.maximum(np.diff(presence.indptr), 1)
    return np.asarray(np.bincount(rows, leaning, len(guessed)) / np.sqrt(lengths))


def like_marked(scores: Scores, marked: Marks, expected: int) -> Marks:
    """The posts that score high enough to be on topic more often than not.

    The best `expected` posts show how often an on-topic post is marked, and the worse half how
    often another is. The cut falls where marks are halfway between (after Elkan and Noto).
    """
    best_first = marked[np.argsort(-scores, kind="stable")]
    # A rate needs some marks to rest on, even while the scores are poor.
    enough = int(np.searchsorted(best_first.cumsum(), min(10, marked.sum() / 3))) + 1
    expected = max(expected, enough)
    high, low = best_first[:expected].mean(), best_first[len(scores) // 2 :].mean()
    if high <= 2 * low:
        return np.zeros_like(marked)
    return np.asarray(IsotonicRegression().fit_transform(scores, marked) > (high + low) / 2)
