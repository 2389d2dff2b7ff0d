"""Joining groups that tell of one event, and dissolving those that tell of none or of several."""

from typing import NamedTuple

import numba
import numpy as np

from tagtide.events.arrays import NONE, Floats, Ints, sums
from tagtide.events.profiles import Profiles

_LEADERS_PER_TERM = 32
_FAINTEST = 0.03


class Ties(NamedTuple):
    """How strongly a group's texts use terms that groups claim: its own, and all others'.

    `partner` is the other group with the `strongest` tie, and `overlap` is the weight of the
    terms that a text of each can be expected to share.
    """

    own: Floats
    others: Floats
    partner: Ints
    strongest: Floats
    overlap: Floats


def leaders(profiles: Profiles, values: Floats, width: int, least_cosine: float) -> Ints:
    """For each group, the larger group that is most like it, or itself. No chains form."""
    lengths = np.sqrt(sums(profiles.group, values**2, len(profiles.sizes)))
    unit = values / lengths[profiles.group]
    return _follow_leaders(_bounds(profiles), profiles.term, unit, width, least_cosine)


def ties_of(profiles: Profiles, weights: Floats) -> Ties:
    bounds, entries = profiles.by_term(len(weights))
    uses, claims = weights[profiles.term] * profiles.rate, profiles.claim**2
    rates = profiles.rate * (profiles.claim > 0.1)
    index = (_bounds(profiles), profiles.term, bounds, profiles.group[entries])
    partner, totals = _strongest_ties(index, uses, claims[entries], rates[entries])
    own = sums(profiles.group, uses * claims, len(profiles.sizes))
    return Ties(own, totals[0], partner, totals[1], totals[2])


def cohesion(profiles: Profiles, weights: Floats) -> Floats:
    """The weight of the group's own terms that two of its texts can be expected to share."""
    again = (profiles.holders - 1) / (profiles.sizes[profiles.group] - 1)
    shared = weights[profiles.term] * profiles.rate * again * profiles.claim
    return sums(profiles.group, shared, len(profiles.sizes))


def one_step(target: Ints) -> Ints:
    """Let a group move only to one that stays. Of two that choose each other, the larger stays."""
    group = np.arange(len(target))
    target = np.where((target[target] == group) & (target > group), group, target)
    return np.where(target[target] == target, target, group)


def _bounds(profiles: Profiles) -> Ints:
    return np.searchsorted(profiles.group, np.arange(len(profiles.sizes) + 1))


@numba.njit(cache=True, nogil=True)
def _follow_leaders(bounds: Ints, terms: Ints, unit: Floats, width: int, least: float) -> Ints:
    """Each term's leaders form a linked list of their entries."""
    target, cosine = np.arange(len(bounds) - 1), np.zeros(len(bounds) - 1)
    latest, listed = np.full(width, NONE), np.zeros(width, np.int64)
    previous, owner = np.empty(len(terms), np.int64), np.empty(len(terms), np.int64)
    for group in range(len(target)):
        best = least
        for entry in range(bounds[group], bounds[group + 1]):
            other = latest[terms[entry]]
            while other != NONE:
                cosine[owner[other]] += unit[entry] * unit[other]
                other = previous[other]
        for entry in range(bounds[group], bounds[group + 1]):
            other = latest[terms[entry]]
            while other != NONE:
                if cosine[owner[other]] > best:
                    best, target[group] = cosine[owner[other]], owner[other]
                cosine[owner[other]] = 0
                other = previous[other]
        if target[group] != group:
            continue
        for entry in range(bounds[group], bounds[group + 1]):
            term = terms[entry]
            if listed[term] < _LEADERS_PER_TERM and unit[entry] > _FAINTEST:
                owner[entry], previous[entry], latest[term] = group, latest[term], entry
                listed[term] += 1
    return target


@numba.njit(cache=True, nogil=True)
def _strongest_ties(
    index: tuple[Ints, Ints, Ints, Ints], uses: Floats, claims: Floats, rates: Floats
) -> tuple[Ints, Floats]:
    group_bounds, terms, term_bounds, groups = index
    count = len(group_bounds) - 1
    partner, totals = np.arange(count), np.zeros((3, count))
    tie, overlap, seen = np.zeros(count), np.zeros(count), np.empty(count, np.int64)
    for group in range(count):
        distinct = 0
        for entry in range(group_bounds[group], group_bounds[group + 1]):
            for listed in range(term_bounds[terms[entry]], term_bounds[terms[entry] + 1]):
                other = groups[listed]
                if other == group or claims[listed] == 0:
                    continue
                if tie[other] == 0:
                    seen[distinct] = other
                    distinct += 1
                tie[other] += uses[entry] * claims[listed]
                overlap[other] += uses[entry] * rates[listed]
        for other in seen[:distinct]:
            totals[0, group] += tie[other]
            if tie[other] > totals[1, group]:
                partner[group] = other
                totals[1, group], totals[2, group] = tie[other], overlap[other]
            tie[other] = overlap[other] = 0
    return partner, totals
