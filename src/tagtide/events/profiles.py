"""Which terms each group of texts uses, and how much they are its own."""

from typing import NamedTuple

import numba
import numpy as np

from tagtide.events.arrays import NONE, Floats, Ints, relabel
from tagtide.events.terms import Terms

FEWEST_TEXTS = 3
_GROUPS_PER_TERM = 16


class Profiles(NamedTuple):
    """One entry for each group and term that two of its texts hold, in order of group.

    `holders` of the group's texts hold the term, at this `rate`. `claim` is the share of the
    term's texts that are in the group, rescaled so that chance gives 0.
    """

    sizes: Ints
    group: Ints
    term: Ints
    holders: Ints
    rate: Floats
    claim: Floats

    def by_term(self, terms: int) -> tuple[Ints, Ints]:
        """Bounds and entries for each term's strongest groups, few enough to keep work linear."""
        return _strongest_entries(self.term, self.rate * self.claim, terms)


def profiles_of(terms: Terms, group_of_text: Ints) -> Profiles:
    sizes = np.bincount(group_of_text + 1, minlength=1)[1:]
    order, width = np.argsort(group_of_text, kind="stable"), len(terms.weights)
    group, term, count = _count_terms(terms.bounds, terms.held, order, group_of_text, width)
    chance = sizes[group] / terms.population
    claim = np.maximum((count / terms.holders[term] - chance) / (1 - chance), 0)
    return Profiles(sizes, group, term, count, count / sizes[group], claim)


def largest_first(group_of_text: Ints) -> Ints:
    """Number the groups from the largest, and dissolve those that are too small."""
    sizes = np.bincount(group_of_text + 1, minlength=1)[1:]
    number = np.argsort(np.argsort(-sizes, kind="stable"))
    return relabel(group_of_text, np.where(sizes >= FEWEST_TEXTS, number, NONE))


@numba.njit(cache=True, nogil=True)
def _count_terms(
    bounds: Ints, held: Ints, order: Ints, group_of_text: Ints, width: int
) -> tuple[Ints, Ints, Ints]:
    found = np.empty((3, len(held) // 2), np.int64)
    counts = np.zeros(width, np.int64)
    seen = np.empty(width, np.int64)
    entries = distinct = 0
    for place, text in enumerate(order):
        group = group_of_text[text]
        if group == NONE:
            continue
        for term in held[bounds[text] : bounds[text + 1]]:
            if counts[term] == 0:
                seen[distinct] = term
                distinct += 1
            counts[term] += 1
        if place + 1 == len(order) or group_of_text[order[place + 1]] != group:
            for term in seen[:distinct]:
                if counts[term] >= 2:
                    found[0, entries], found[1, entries] = group, term
                    found[2, entries] = counts[term]
                    entries += 1
                counts[term] = 0
            distinct = 0
    return found[0, :entries], found[1, :entries], found[2, :entries]


@numba.njit(cache=True, nogil=True)
def _strongest_entries(term: Ints, strength: Floats, width: int) -> tuple[Ints, Ints]:
    """A counting sort by term, which keeps each term's list in order of strength as it goes."""
    bounds = np.zeros(width + 1, np.int64)
    for one in term:
        bounds[one + 1] = min(bounds[one + 1] + 1, _GROUPS_PER_TERM)
    for one in range(width):
        bounds[one + 1] += bounds[one]
    entries = np.full(bounds[-1], NONE)
    for entry, one in enumerate(term):
        hole = bounds[one + 1]
        while hole > bounds[one] and (
            entries[hole - 1] == NONE or strength[entries[hole - 1]] < strength[entry]
        ):
            if hole < bounds[one + 1]:
                entries[hole] = entries[hole - 1]
            hole -= 1
        if hole < bounds[one + 1]:
            entries[hole] = entry
    return bounds, entries
