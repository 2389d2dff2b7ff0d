"""Parting two events that share a name, such as a state's fire and its flood."""

import numpy as np

from tagtide.events.arrays import NONE, Ints, best_of_each, places, relabel, sums
from tagtide.events.profiles import largest_first, profiles_of
from tagtide.events.terms import Terms

_LEAST_RATE = 0.25
_MOST_CLAIM = 0.7
_FEWEST_EXPECTED = 10
_MOST_OF_EXPECTED = 0.1


def split_rivals(terms: Terms, group: Ints) -> Ints:
    """Split a group whose two commonest borrowed terms almost never meet in one text.

    Borrowed terms, which other groups use too, say what kind of thing happened. A group's own
    terms are left out, because they may be spellings or translations of one another.
    """
    profiles = profiles_of(terms, group)
    count = len(profiles.sizes)
    entries = np.flatnonzero((profiles.rate >= _LEAST_RATE) & (profiles.claim <= _MOST_CLAIM))
    entries = entries[best_of_each(profiles.group[entries], profiles.rate[entries], 2)]
    rivals = np.full((2, count), NONE)
    rivals[places(profiles.group[entries]), profiles.group[entries]] = profiles.term[entries]
    first, second = (
        terms.hold(relabel(group, rival)[terms.text] == terms.held) for rival in rivals
    )
    firsts, seconds, both = (
        sums(group + 1, holds, count + 1)[1:] for holds in (first, second, first & second)
    )
    expected = firsts * seconds / profiles.sizes
    is_two = (expected >= _FEWEST_EXPECTED) & (both <= _MOST_OF_EXPECTED * expected)
    parted = np.where(first, group, np.where(second, group + count, NONE))
    return largest_first(np.where(np.append(is_two, False)[group], parted, group))
