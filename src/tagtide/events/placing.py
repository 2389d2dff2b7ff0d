"""Putting each text in the group that explains it best, or in none."""

import numba
import numpy as np

from tagtide.events.arrays import NONE, Floats, Ints
from tagtide.events.profiles import largest_first, profiles_of
from tagtide.events.terms import Terms

_SHARPNESS = 6.0
_LEAST_FIT = 0.02
_WARINESS = 50
_USUAL_LENGTH = 8
_CORE_CLAIM = 0.8
_CORE_RATE = 0.05


def place_texts(terms: Terms, group_of_text: Ints) -> Ints:
    """One round of naive Bayes, with each text left out of its own group's counts.

    A text may join only a group that it fits: one whose common and own terms it holds. Chance
    fits are likelier with a long text, a small group, and much chatter, so each asks for more.
    """
    profiles = profiles_of(terms, group_of_text)
    bounds, entries = profiles.by_term(len(terms.weights))
    group, term, count = profiles.group[entries], profiles.term[entries], profiles.count[entries]
    sizes, holders, weight = (
        profiles.sizes[group],
        terms.holders[term],
        np.sqrt(terms.weights[term]),
    )
    chance = sizes / terms.population
    chatter = np.count_nonzero(group_of_text == NONE) / terms.population
    least_fit = _LEAST_FIT * (1 + _WARINESS * chatter / np.sqrt(sizes))
    evidence = np.empty((len(entries), 2, 2))
    for own in (0, 1):
        rate = (count - own) / (sizes - own + 1)
        claim = np.maximum(((count - own) / (holders - 1) - chance) / (1 - chance), 0)
        evidence[:, own, 0] = weight * np.log1p(_SHARPNESS * rate * terms.population / holders)
        evidence[:, own, 1] = weight * rate * claim / least_fit
    index = (terms.bounds, terms.held, bounds, group)
    return largest_first(_best_groups(index, evidence, np.log(profiles.sizes), group_of_text))


def cores(terms: Terms, group_of_text: Ints) -> Ints:
    """Only the texts that hold a term which is clearly their group's own.

    Learning from these frees texts that followed a shared word into the wrong group.
    """
    profiles = profiles_of(terms, group_of_text)
    is_own = (profiles.claim >= _CORE_CLAIM) & (profiles.rate >= _CORE_RATE)
    owner = np.full(len(terms.weights), NONE)
    owner[profiles.term[is_own]] = profiles.group[is_own]
    is_core = terms.hold(owner[terms.held] == group_of_text[terms.text])
    has_core = np.isin(group_of_text, owner)
    return largest_first(np.where(is_core | ~has_core, group_of_text, NONE))


@numba.njit(cache=True, nogil=True)
def _best_groups(
    index: tuple[Ints, Ints, Ints, Ints], evidence: Floats, priors: Floats, group_of_text: Ints
) -> Ints:
    """`evidence[entry, is the text's own group]` is a term's score, and its share of a fit."""
    text_bounds, held, term_bounds, groups = index
    chosen = np.full(len(group_of_text), NONE)
    score, fit = np.zeros(len(priors)), np.zeros(len(priors))
    seen = np.empty(len(priors), np.int64)
    for text, home in enumerate(group_of_text):
        distinct = 0
        for term in held[text_bounds[text] : text_bounds[text + 1]]:
            for entry in range(term_bounds[term], term_bounds[term + 1]):
                group = groups[entry]
                if score[group] == 0:
                    seen[distinct] = group
                    distinct += 1
                score[group] += evidence[entry, int(group == home), 0]
                fit[group] += evidence[entry, int(group == home), 1]
        best, needed = 0.0, max((text_bounds[text + 1] - text_bounds[text]) / _USUAL_LENGTH, 1)
        for group in seen[:distinct]:
            if fit[group] >= needed and score[group] + priors[group] > best:
                best, chosen[text] = score[group] + priors[group], group
            score[group] = fit[group] = 0
    return chosen
