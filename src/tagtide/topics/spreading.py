"""Finding the unmarked posts that keep the same company as the marked ones."""

import numpy as np
from scipy import sparse
from sklearn.isotonic import IsotonicRegression

from tagtide.topics.features import rows_of
from tagtide.topics.topic import Marks, Scores

_ROUNDS = 12
_PRIOR_POSTS = 4
_RECALL_POWER = 4
"""A guess may be twice as large only if it would have found a fifth more of the marked posts."""


def spread(presence: sparse.csr_array, marked: Marks, ruled_out: Marks) -> Marks:
    """Guess which posts are on topic, given that the `marked` ones are.

    `presence` must lack the words that marked them, or nothing else would be learned. Each round
    reaches further, in the end into neighbouring topics, so the best round is kept, not the last.
    Its merit is after Lee and Liu's: the marked posts that it finds unaided, against its size.
    """
    best, best_merit, guessed, free = marked, 0.0, marked, ~ruled_out
    for _ in range(_ROUNDS):
        if guessed.all() or not guessed.any():
            break
        found = np.zeros_like(marked)
        found[free] = like_marked(company(presence, guessed)[free], marked[free], guessed.sum())
        before, guessed = guessed, marked | found
        merit = found[marked].mean() ** _RECALL_POWER / guessed.sum()
        if merit > best_merit:
            best, best_merit = guessed, merit
        if np.array_equal(before, guessed):
            break
    return best


def likest(presence: sparse.csr_array, marked: Marks, others: Marks) -> Marks:
    """As many of the `others` as seem to be of the `marked` posts' kind, the most alike first.

    Half of those would score above the middle marked post, and hardly any of the rest.
    """
    scores = company(presence, marked)
    count = 2 * (scores[others] >= np.median(scores[marked])).sum()
    ranked = np.flatnonzero(others)[np.argsort(-scores[others], kind="stable")]
    return np.isin(np.arange(len(marked)), ranked[:count])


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
