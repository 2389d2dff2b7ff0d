"""The default method: the keywords expected to catch most of the next window."""

import numpy as np
from scipy import sparse, special

from tagtide.keywords.candidates import PRIOR_POSTS, Candidates, Classify, candidates_in
from tagtide.keywords.evidence import Evidence
from tagtide.keywords.optimiser import (
    ON_TOPIC,
    POSTS,
    SQUARES,
    Plan,
    Problem,
    amounts_of,
    maximise,
    plan_at,
)
from tagtide.keywords.pool import Pool, pool_of_one
from tagtide.keywords.selection import Floats, Ints, Request, Selection

_VOLUME_SPREAD = 0.3
"""The standard deviation of the log of a window's matches round their forecast."""
_THRIFT = 0.1
"""A keyword must add posts at least this share as precise as the rest, whatever the budget."""
_PRICES_TRIED = 8
_REGROUPING = 0.3
_UNSEEN_MISSES = 0.3


def auto(pool: Pool, request: Request, classify: Classify | None) -> Selection:
    candidates = candidates_in(pool, request, classify)
    matrix, prior = _after_pins(candidates, pool, request)
    problem = Problem.of(matrix, amounts_of(pool.weight, pool.merit, pool.copies))._replace(
        prior=prior, prior_posts=PRIOR_POSTS, staying=_staying(matrix, pool)
    )
    problem.totals[len(request.pin) :] += _uncoverable(candidates, pool, problem.amounts)
    problem.totals[len(request.pin) :] += _unseen(candidates, pool)
    # Examples alone say nothing of the stream's volume.
    budget = request.budget if pool.spell.any() else np.inf
    plan = _best_bet(problem, request.max_keywords, budget, len(request.pin))
    return _selection(plan, problem, matrix, candidates, pool, request)


def hindsight(window: Evidence, request: Request) -> Selection:
    """The best keywords found for a window that is known in full."""
    pool = pool_of_one(window)
    candidates = candidates_in(pool, request, None, is_forecast=False)
    matrix, _ = _after_pins(candidates, pool, request)
    problem = Problem.of(matrix, amounts_of(pool.weight, pool.merit))
    plan = maximise(problem, request.max_keywords, request.budget, len(request.pin))
    return _selection(plan, problem, matrix, candidates, pool, request)


def _after_pins(
    candidates: Candidates, pool: Pool, request: Request
) -> tuple[sparse.csr_array, Floats]:
    if not request.pin:
        return candidates.matrix, candidates.prior
    pinned = sparse.vstack([source.matches(request.pin) for source in pool.sources], format="csr")
    matrix = sparse.hstack([pinned, candidates.matrix], format="csr")
    return matrix, np.append(np.full(len(request.pin), 0.5), candidates.prior)


def _uncoverable(candidates: Candidates, pool: Pool, amounts: Floats) -> Floats:
    """Amounts that no other keyword can take from a word of the examples.

    Their stories' names cover them all, yet it is the words beside the names that will come again.
    """
    share = np.array([_REGROUPING, _REGROUPING, _REGROUPING**2])
    in_examples = candidates.matrix.T @ (amounts * (pool.spell == 0)[:, None])
    extra: Floats = in_examples * share * (candidates.first == candidates.second)[:, None]
    return extra


def _unseen(candidates: Candidates, pool: Pool) -> Floats:
    """Off-topic matches that the sample missed, for words that the classifier sees nothing in.

    Of many rare words, those get chosen whose few sampled posts happened to be on topic.
    """
    weights = pool.weight[pool.spell > 0]
    usual = weights @ weights / weights.sum() if len(weights) else 0.0
    posts = _UNSEEN_MISSES * usual * (1 - candidates.prior) ** 4
    return np.column_stack([posts, np.zeros(len(posts)), posts**2])


def _staying(matrix: sparse.csr_array, pool: Pool) -> Floats:
    """Discount a keyword whose posts came in a few spells, as those of one story do."""
    rows = np.arange(len(pool.spell))
    by_spell = sparse.csr_array((pool.weight, (pool.spell, rows)))
    volumes = by_spell @ matrix
    totals, squares = (
        np.bincount(volumes.indices, volumes.data**power, matrix.shape[1]) for power in (1, 2)
    )
    spells = totals**2 / squares.clip(1e-300)
    stream = np.bincount(pool.spell, pool.weight)
    stream_spells = stream.sum() ** 2 / (stream @ stream)
    staying: Floats = np.minimum(spells / (spells + 1) * (stream_spells + 1) / stream_spells, 1.1)
    return staying


def _best_bet(problem: Problem, max_keywords: int, budget: float, pinned: int) -> Plan:
    """Search for the price at which a post more is worth just what it crowds out."""
    best, best_catch = plan_at(problem, 0.0, pinned, pinned), 0.0
    low, high = 1e-4, 1.0
    for _ in range(_PRICES_TRIED):
        # Halving on a log scale near 0 finds the small prices of rare topics.
        price = ((low**0.5 + high**0.5) / 2) ** 2
        plan = plan_at(problem, price, max_keywords, pinned)
        if plan.on_topic <= 0:
            high = price
            continue
        kept, crowding = _within(plan.posts, budget)
        catch = plan.on_topic * kept / plan.posts**_THRIFT
        if best_catch < catch:
            best, best_catch = plan, catch
        is_cheap = price < (crowding + _THRIFT) * plan.on_topic / plan.posts
        low, high = (price, high) if is_cheap else (low, price)
    return best


def _within(posts: float, budget: float) -> tuple[float, float]:
    """The expected share of matches that fit the budget, and the part of it in full windows."""
    if budget == np.inf:
        return 1.0, 0.0
    room, spread = np.log(budget / posts), _VOLUME_SPREAD
    under = special.ndtr(room / spread - spread / 2)
    over = budget / posts * special.ndtr(-room / spread - spread / 2)
    return float(under + over), float(over / (under + over))


def _selection(
    plan: Plan,
    problem: Problem,
    matrix: sparse.csr_array,
    candidates: Candidates,
    pool: Pool,
    request: Request,
) -> Selection:
    pinned = len(request.pin)
    chosen = matrix[:, plan.keywords]
    holders = np.diff(chosen.indptr)
    alone = chosen.T @ (problem.amounts * (holders == 1)[:, None])
    precision, precision_alone = (
        _precision(sums, problem, plan.keywords) for sums in (problem.totals[plan.keywords], alone)
    )
    # The search counted near misses in part, but users are told of posts on topic.
    merit = problem.amounts[holders > 0, ON_TOPIC].sum()
    strictly = min(1.0, pool.weight[(holders > 0) & pool.on_topic].sum() / merit) if merit else 0.0
    posts = (problem.totals[:, POSTS] * problem.staying)[plan.keywords]
    yields = np.column_stack([posts, posts * precision * strictly])
    totals = np.array([plan.posts, plan.on_topic * strictly]).clip(0)
    order = np.append(np.arange(pinned), pinned + np.argsort(-yields[pinned:, 1], kind="stable"))
    keywords = [*request.pin, *candidates.spelt(plan.keywords[order[pinned:]] - pinned)]
    is_forecast = pool.spell.any()
    return Selection.of(
        keywords, yields[order] * is_forecast, totals * is_forecast, precision_alone[order]
    )


def _precision(sums: Floats, problem: Problem, keywords: Ints) -> Floats:
    posts = sums[:, POSTS].clip(1e-100)
    observations = sums[:, POSTS] ** 2 / sums[:, SQUARES].clip(1e-300)
    trust = observations / (observations + problem.prior_posts).clip(1e-100)
    precision: Floats = trust * sums[:, ON_TOPIC] / posts + (1 - trust) * problem.prior[keywords]
    return precision
