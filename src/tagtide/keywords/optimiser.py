"""Coverage under two limits: a price on each post, a greedy choice at that price, then swaps.

A keyword is worth the on-topic posts that it adds, less the price of all the posts that it adds.
The keyword limit is kept outright, and the callers search for the price that suits the budget.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tagtide.keywords.selection import Floats, Ints

POSTS, ON_TOPIC, SQUARES = range(3)
_SWAP_ROUNDS = 2
_PRICES_TRIED = 9


class Problem(NamedTuple):
    """Posts and candidate keywords, listed both ways round as in CSR and CSC."""

    post_bounds: NDArray[np.int32]
    keywords_of_post: NDArray[np.int32]
    keyword_bounds: NDArray[np.int32]
    posts_of_keyword: NDArray[np.int32]
    amounts: Floats
    """For each post: its weight, the part of that on topic, and the weight's square."""
    totals: Floats
    """For each keyword, the sums of its posts' amounts."""
    prior: Floats
    """Each keyword's precision before any post is seen, which counts as `prior_posts` posts."""
    prior_posts: float
    staying: Floats
    """The share of a keyword's volume that is expected to last."""
    summed: bool
    """Whether a keyword costs its whole volume, as in the paper, or only the posts that it adds."""

    @classmethod
    def of(cls, matrix: sparse.csr_array, amounts: Floats) -> "Problem":
        """The problem of covering these very posts, with nothing doubted."""
        by_keyword, count = matrix.tocsc(), matrix.shape[1]
        return cls(
            matrix.indptr.astype(np.int32, copy=False),
            matrix.indices.astype(np.int32, copy=False),
            by_keyword.indptr.astype(np.int32, copy=False),
            by_keyword.indices.astype(np.int32, copy=False),
            amounts,
            np.ascontiguousarray(matrix.T @ amounts),
            prior=np.zeros(count),
            prior_posts=0.0,
            staying=np.ones(count),
            summed=False,
        )


class Plan(NamedTuple):
    keywords: Ints
    on_topic: float
    posts: float


def amounts_of(weight: Floats, merit: Floats, copies: Floats | float = 1.0) -> Floats:
    return np.column_stack([weight, weight * merit, weight**2 * copies])


def plan_at(
    problem: Problem,
    price: float,
    max_keywords: int,
    pinned: int = 0,
    budget: float = np.inf,
    start: Ints | None = None,
) -> Plan:
    """A plan that no swap of one keyword improves. The first `pinned` candidates are always in."""
    start = np.arange(pinned) if start is None else start
    limit = min(max_keywords, len(problem.totals))
    return Plan(*_search(problem, start, pinned, limit, float(price), float(budget)))


def maximise(problem: Problem, max_keywords: int, budget: float, pinned: int = 0) -> Plan:
    """The most on-topic posts within a hard budget."""
    best = plan_at(problem, 0.0, max_keywords, pinned, budget)
    low, high = 0.0, 1.0
    for _ in range(_PRICES_TRIED if budget < np.inf else 0):
        price = (low + high) / 2
        fits = plan_at(problem, price, max_keywords, pinned).posts <= budget
        low, high = (low, price) if fits else (price, high)
        start = None
        # What a price leaves unspent goes to the next best bargains.
        for discount in (1.0, 0.8, 0.5, 0.0):
            plan = plan_at(problem, price * discount, max_keywords, pinned, budget, start)
            start = plan.keywords
            if (plan.on_topic, -plan.posts) > (best.on_topic, -best.posts):
                best = plan
    return best


class _Margins(NamedTuple):
    """What each keyword would add to those chosen so far."""

    holders: NDArray[np.int32]
    uncovered: Floats
    on_topic: Floats
    posts: Floats
    is_chosen: NDArray[np.bool_]


@numba.njit(cache=True, nogil=True)
def _search(
    problem: Problem, start: Ints, pinned: int, limit: int, price: float, budget: float
) -> tuple[Ints, float, float]:
    count = len(problem.totals)
    margins = _Margins(
        np.zeros(len(problem.amounts), np.int32),
        problem.totals.copy(),
        np.empty(count),
        np.empty(count),
        np.zeros(count, np.bool_),
    )
    _estimate(problem, margins, np.arange(count))
    chosen = np.full(max(limit, len(start)), -1, np.int64)
    on_topic = posts = 0.0
    for round_ in range(_SWAP_ROUNDS + 1):
        exhausted, changed = False, round_ == 0
        for place in range(pinned if round_ else 0, len(chosen)):
            old = chosen[place]
            if old >= 0:
                _toggle(problem, margins, old)
                on_topic -= margins.on_topic[old]
                posts -= margins.posts[old]
            elif exhausted:
                continue
            if round_ == 0 and place < len(start):
                new = start[place]
            else:
                new = _best(margins, price, budget - posts)
            exhausted = new < 0
            if new >= 0:
                on_topic += margins.on_topic[new]
                posts += margins.posts[new]
                _toggle(problem, margins, new)
            chosen[place] = new
            changed |= new != old
        if not changed:
            break
    return chosen[chosen >= 0], on_topic, posts


@numba.njit(cache=True, nogil=True)
def _best(margins: _Margins, price: float, room: float) -> int:
    """The keyword of greatest worth that fits, the cheaper of equals, or -1."""
    best, best_worth, best_posts = -1, 0.0, 0.0
    on_topic, posts, is_chosen = margins.on_topic, margins.posts, margins.is_chosen
    for keyword in range(len(posts)):
        worth = on_topic[keyword] - price * posts[keyword]
        if worth < best_worth or is_chosen[keyword] or posts[keyword] > room + 1e-9:
            continue
        if worth > best_worth or posts[keyword] < best_posts:
            best, best_worth, best_posts = keyword, worth, posts[keyword]
    return best


@numba.njit(cache=True, nogil=True)
def _toggle(problem: Problem, margins: _Margins, keyword: int) -> None:
    """Add a keyword or take it out, and update those that share a post with it."""
    step = -1 if margins.is_chosen[keyword] else 1
    margins.is_chosen[keyword] = step > 0
    holders, uncovered, amounts = margins.holders, margins.uncovered, problem.amounts
    bounds, keywords_of_post = problem.post_bounds, problem.keywords_of_post
    is_stale = np.zeros(len(uncovered), np.bool_)
    stale, count = np.empty(len(uncovered), np.int64), 0
    for entry in range(problem.keyword_bounds[keyword], problem.keyword_bounds[keyword + 1]):
        post = problem.posts_of_keyword[entry]
        holders[post] += step
        if holders[post] != max(step, 0):
            continue
        for place in range(bounds[post], bounds[post + 1]):
            other = keywords_of_post[place]
            for amount in range(3):
                uncovered[other, amount] -= step * amounts[post, amount]
            if not is_stale[other]:
                is_stale[other], stale[count] = True, other
                count += 1
    _estimate(problem, margins, stale[:count])


@numba.njit(cache=True, nogil=True)
def _estimate(problem: Problem, margins: _Margins, keywords: Ints) -> None:
    """Shrink the precision of what each keyword would add, the more so the fewer its posts."""
    uncovered, totals, prior, staying = (
        margins.uncovered,
        problem.totals,
        problem.prior,
        problem.staying,
    )
    added_on_topic, added_posts = margins.on_topic, margins.posts
    for keyword in keywords:
        posts, on_topic = uncovered[keyword, POSTS], uncovered[keyword, ON_TOPIC]
        # Sums that were taken apart again leave a trace of rounding.
        if on_topic <= 1e-9 * totals[keyword, ON_TOPIC]:
            on_topic = 0.0
        if posts <= 1e-9 * totals[keyword, POSTS]:
            posts = on_topic = 0.0
        elif problem.prior_posts:
            observations = posts * posts / max(uncovered[keyword, SQUARES], 1e-300)
            trust = observations / (observations + problem.prior_posts)
            on_topic = trust * on_topic + (1 - trust) * prior[keyword] * posts
        added_on_topic[keyword] = on_topic * staying[keyword]
        added_posts[keyword] = (
            totals[keyword, POSTS] if problem.summed else posts * staying[keyword]
        )
