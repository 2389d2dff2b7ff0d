"""Putting each text in the group that explains it best, or in none."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numba
import numpy as np
import polars as pl
from numpy.typing import NDArray

from tagtide.events.arrays import NONE, Floats, Ints
from tagtide.events.profiles import largest_first, profiles_of
from tagtide.events.terms import Terms

_SHARPNESS = 6.0
_LEAST_FIT = 0.02
_WARINESS = 50
_USUAL_LENGTH = 8
_CORE_CLAIM = 0.8
_CORE_RATE = 0.05
_BLOCK = 50_000


class _Model(NamedTuple):
    """Term `t` speaks for `groups[bounds[t]:bounds[t + 1]]`.

    `evidence[is the text's own group, entry]` is what it adds to the group's score and to its fit.
    """

    bounds: Ints
    groups: NDArray[np.uint32]
    evidence: NDArray[np.float32]
    priors: Floats


def place_texts(terms: Terms, group_of_text: Ints) -> Ints:
    """One round of naive Bayes, with each text left out of its own group's counts."""
    model = _learn(terms, group_of_text)
    return largest_first(
        _best_groups(terms.bounds, terms.held, group_of_text, _needs(terms), model)
    )


def place_all(terms: Terms, sample: Terms, group_in_sample: Ints, step: int) -> Ints:
    """Place every text by what was learnt from `terms.every(step)`."""
    home = np.full(len(terms.bounds) - 1, NONE)
    home[::step] = group_in_sample
    model, needs = _learn(sample, group_in_sample), _needs(terms)

    def place(start: int) -> Ints:
        block, bounds = slice(start, start + _BLOCK), terms.bounds[start : start + _BLOCK + 1]
        return _best_groups(bounds, terms.held, home[block], needs[block], model)

    with ThreadPoolExecutor(pl.thread_pool_size()) as threads:
        return largest_first(np.concatenate(list(threads.map(place, range(0, len(home), _BLOCK)))))


def _needs(terms: Terms) -> Floats:
    """How well each text must fit. A long one fits by chance, and a much copied one may be spam."""
    length = np.maximum(np.diff(terms.bounds) / _USUAL_LENGTH, 1)
    needs: Floats = length * np.maximum(np.log10(terms.copies), 1) ** 2
    return needs


def _learn(terms: Terms, group_of_text: Ints) -> _Model:
    """A text may join only a group that it fits: one whose common and own terms it holds.

    A small group and much chatter each make a chance fit likelier, and ask for more.
    """
    profiles = profiles_of(terms, group_of_text)
    bounds, entries = profiles.by_term(len(terms.weights))
    group, term, count = profiles.group[entries], profiles.term[entries], profiles.holders[entries]
    sizes, holders, weight = (
        profiles.sizes[group],
        terms.holders[term],
        np.sqrt(terms.weights[term]),
    )
    chance = sizes / terms.population
    chatter = np.count_nonzero(group_of_text == NONE) / terms.population
    least_fit = _LEAST_FIT * (1 + _WARINESS * chatter / np.sqrt(sizes))
    evidence = np.empty((2, len(entries), 2), np.float32)
    for own in (0, 1):
        rate = (count - own) / (sizes - own + 1)
        claim = np.maximum(((count - own) / (holders - 1) - chance) / (1 - chance), 0)
        evidence[own, :, 0] = weight * np.log1p(_SHARPNESS * rate * terms.population / holders)
        evidence[own, :, 1] = weight * rate * claim / least_fit
    return _Model(bounds, group.astype(np.uint32), evidence, np.log(profiles.sizes))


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
def _best_groups(bounds: Ints, held: Ints, homes: Ints, needs: Floats, model: _Model) -> Ints:
    term_bounds, groups, evidence, priors = model
    chosen = np.full(len(homes), NONE)
    totals = np.zeros((len(priors), 2), np.float32)
    seen = np.empty(len(priors) + 1, np.uint32)
    for text in range(len(homes)):
        distinct, home = 0, homes[text]
        for place in range(bounds[text], bounds[text + 1]):
            term = held[place]
            for entry in range(term_bounds[term], term_bounds[term + 1]):
                group = groups[entry]
                # Written without a branch, which the processor could not predict.
                seen[distinct] = group
                distinct += totals[group, 0] == 0
                own = int(group == home)
                totals[group, 0] += evidence[own, entry, 0]
                totals[group, 1] += evidence[own, entry, 1]
        best = 0.0
        for place in range(distinct):
            group = seen[place]
            if totals[group, 1] >= needs[text] and totals[group, 0] + priors[group] > best:
                best, chosen[text] = totals[group, 0] + priors[group], group
            totals[group, 0] = totals[group, 1] = 0
    return chosen
