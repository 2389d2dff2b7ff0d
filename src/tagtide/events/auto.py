"""The `auto` method: seed small groups, join them, and place every text by its words."""

import math

import numpy as np

from tagtide.events.arrays import NONE, Ints, relabel
from tagtide.events.merging import cohesion, leaders, one_step, ties_of
from tagtide.events.placing import cores, place_all, place_texts
from tagtide.events.profiles import largest_first, profiles_of
from tagtide.events.seeds import seed_groups
from tagtide.events.splitting import split_rivals
from tagtide.events.terms import Terms

# Every threshold is a share or a cosine, so none depends on how many posts or events there are.
_LEAST_COSINE = 0.6
_FIRST_TIE, _COOLING, _LEAST_TIE = 0.4, 0.68, 0.012
_PEER_TIE, _HUB_TIE = 0.05, 0.5
_LEAST_OVERLAP = 0.02
_LEAST_COHESION, _JOINT_COHESION = 0.15, 0.3
_STAGES, _ROUNDS = 4, 3
_MOST_TEXTS_FITTED = 150_000


def group_texts(terms: Terms, detail: float = 1.0) -> Ints:
    """Each text's event, numbered from the largest, or -1. A higher `detail` joins less."""
    step = math.ceil(len(terms.bounds) / (_MOST_TEXTS_FITTED * max(detail, 1) ** 2))
    if step == 1:
        return _fit(terms, detail)
    sample = terms.every(step)
    return place_all(terms, sample, _fit(sample, detail), step)


def _fit(terms: Terms, detail: float) -> Ints:
    # Long texts touch on more side topics, which would tie everything together.
    detail *= terms.wordiness**2
    group = largest_first(seed_groups(terms))
    for _ in range(2):
        group = place_texts(terms, _join_seeds(terms, group, detail))
    for stage in range(_STAGES):
        for step in range(_ROUNDS):
            # The strongest ties go first, so that weak ones are judged between grown groups.
            least_tie = max(_FIRST_TIE * _COOLING ** (stage * _ROUNDS + step), _LEAST_TIE)
            group = _join_tied(terms, group, least_tie, detail, drop_hubs=step == _ROUNDS - 1)
        group = place_texts(terms, _cohesive(terms, group))
    group = place_texts(terms, split_rivals(terms, group))
    for _ in range(2):
        group = place_texts(terms, cores(terms, group))
    return _cohesive(terms, place_texts(terms, group))


def _join_seeds(terms: Terms, group: Ints, detail: float) -> Ints:
    profiles = profiles_of(terms, group)
    # Square roots give a seed's other words a say beside the pair that defines it.
    values = np.sqrt((profiles.holders - 0.5) / profiles.sizes[profiles.group])
    values *= terms.weights[profiles.term]
    least = _stricter(_LEAST_COSINE, detail)
    return largest_first(relabel(group, leaders(profiles, values, len(terms.weights), least)))


def _join_tied(terms: Terms, group: Ints, least_tie: float, detail: float, drop_hubs: bool) -> Ints:
    """Join a group to the one whose terms it uses, if it uses few of any other's.

    A hub, such as the posts that only say "earthquake", is tied to many groups. It joins none,
    and is dissolved so that its texts can be placed one by one.
    """
    profiles = profiles_of(terms, group)
    itself = np.arange(len(profiles.sizes))
    ties = ties_of(profiles, terms.weights)
    loyalty = ties.strongest / np.maximum(ties.others, 1e-9)
    share = profiles.sizes / (profiles.sizes + profiles.sizes[ties.partner])
    # Wrongly joining two peers costs more than wrongly taking in a small group.
    needed = np.maximum(least_tie, _PEER_TIE * np.minimum(2 * share, 1)) * detail**2
    own = cohesion(profiles, terms.weights)
    joint = (
        share**2 * own
        + (1 - share) ** 2 * own[ties.partner]
        + 2 * share * (1 - share) * ties.overlap
    )
    is_tied = (
        (ties.strongest * loyalty**2 >= needed * ties.own)
        & (ties.overlap >= _LEAST_OVERLAP * detail**2)
        & (joint >= _JOINT_COHESION)
    )
    values = profiles.rate * np.sqrt(terms.weights[profiles.term])
    twin = leaders(profiles, values, len(terms.weights), _stricter(_LEAST_COSINE, detail))
    target = one_step(np.where((twin == itself) & is_tied, ties.partner, twin))
    if drop_hubs:
        is_alone = np.bincount(target, minlength=len(target)) == 1
        is_hub = ties.others >= _HUB_TIE * detail**2 * ties.own
        target[(target == itself) & is_alone & is_hub] = NONE
    return largest_first(relabel(group, target))


def _cohesive(terms: Terms, group: Ints) -> Ints:
    holds = cohesion(profiles_of(terms, group), terms.weights) >= _LEAST_COHESION
    return largest_first(relabel(group, np.where(holds, np.arange(len(holds)), NONE)))


def _stricter(cosine: float, detail: float) -> float:
    """Multiply a threshold's odds by `detail`."""
    return cosine * detail / (cosine * detail + 1 - cosine)
