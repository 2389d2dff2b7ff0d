"""The first, small groups: texts that share a hashtag or a striking pair of terms."""

import numba
import numpy as np

from tagtide.events.arrays import NONE, Flags, Ints
from tagtide.events.profiles import FEWEST_TEXTS
from tagtide.events.terms import Terms

_LEAST_SURPRISE = 3.0
_LEAST_SHARE_ALONE = 0.05
_TAGS_FIRST = 1e8


def seed_groups(terms: Terms) -> Ints:
    """Group each text with those whose most surprising pair of terms is the same.

    A tagged text's pair includes one of its tags, or is that tag alone. Pairs keep a hub tag's
    posts apart from the start: (#earthquake, bohol) is not (#earthquake, guatemala). Failing
    a pair, which a small day may lack, one widespread word will do.
    """
    by_term = terms.matrix().tocsc()
    arrays = (by_term.indptr, by_term.indices, terms.tagged.indptr, terms.tagged.indices)
    term_bounds, texts, tag_bounds, tags = (array.astype(np.int64) for array in arrays)
    index = (terms.bounds, terms.held, term_bounds, texts, tag_bounds, tags)
    pair = _best_pairs(index, terms.is_vague, terms.population)
    _, group = np.unique(np.append(pair, NONE), return_inverse=True)
    return group[:-1] - 1


@numba.njit(cache=True, nogil=True)
def _best_pairs(
    index: tuple[Ints, Ints, Ints, Ints, Ints, Ints], is_vague: Flags, population: float
) -> Ints:
    """Each text's pair as one number, by the log-likelihood ratio of how often it occurs."""
    text_bounds, terms, term_bounds, texts, tag_bounds, tags = index
    count, width = len(text_bounds) - 1, len(is_vague)
    best, pair = np.zeros(count), np.full(count, NONE)
    together, surprise = np.zeros(width, np.int64), np.zeros(width)
    for term in range(width):
        holders = texts[term_bounds[term] : term_bounds[term + 1]]
        if len(holders) < FEWEST_TEXTS or is_vague[term]:
            continue
        for text in holders:
            for place in range(text_bounds[text], text_bounds[text + 1]):
                together[terms[place]] += 1
        for text in holders:
            bonus = 0.0
            for place in range(tag_bounds[text], tag_bounds[text + 1]):
                bonus += _TAGS_FIRST * (tags[place] == term)
            for place in range(text_bounds[text], text_bounds[text + 1]):
                other = terms[place]
                seen = together[other]
                if seen:
                    expected = (
                        len(holders) * (term_bounds[other + 1] - term_bounds[other]) / population
                    )
                    surprise[other], together[other] = 0, 0
                    if seen >= FEWEST_TEXTS and seen > expected and not is_vague[other]:
                        surprise[other] = seen * np.log(seen / expected) - seen + expected
                score = surprise[other] if surprise[other] >= _LEAST_SURPRISE else 0.0
                if other == term:
                    share = len(holders) / population
                    score = share if bonus or share >= _LEAST_SHARE_ALONE else 0.0
                if score and score + bonus > best[text]:
                    best[text] = score + bonus
                    pair[text] = min(term, other) * width + max(term, other)
    return pair
