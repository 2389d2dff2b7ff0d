"""Algorithms 3, 4 and 5 of Li, Wang and Chang, *Towards Social Data Platform*.

`matrix` has a row for each on-topic post and a column for each keyword. The paper's U is the
summed `weight` of the rows covered, and its P the summed `volume` of the columns chosen.
"""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tagtide.keywords.selection import Floats, Ints


def cardinality_greedy(matrix: sparse.csr_array, weight: Floats, max_keywords: int) -> Ints:
    """Algorithm 3: each time, the keyword that adds most. It stops when none adds anything."""
    return _run(matrix, weight, np.ones(matrix.shape[1]), max_keywords)[0]


def budget_greedy(matrix: sparse.csr_array, weight: Floats, volume: Floats, budget: float) -> Ints:
    """Algorithm 4: each time, most added per post paid for; or the best lone keyword if better."""
    chosen, covered = _run(matrix, weight, volume, budget)
    alone = np.where(volume <= budget, column_sums(matrix, weight), 0)
    return np.array([alone.argmax()]) if alone.max(initial=0) > covered else chosen


def atm(
    matrix: sparse.csr_array, weight: Floats, volume: Floats, max_keywords: int, budget: float
) -> Ints:
    """Algorithm 5: keep to the budget, then cut down to the keyword limit."""
    chosen = budget_greedy(matrix, weight, volume, budget)
    if len(chosen) <= max_keywords:
        return chosen
    return chosen[cardinality_greedy(matrix[:, chosen], weight, max_keywords)]


def column_sums(matrix: sparse.csr_array, weight: Floats) -> Floats:
    """`weight @ matrix` for a matrix of ones, without the copy that SciPy makes to convert it."""
    return _column_sums(matrix.indptr, matrix.indices, weight, matrix.shape[1])


def _run(
    matrix: sparse.csr_array, weight: Floats, cost: Floats, budget: float
) -> tuple[Ints, float]:
    by_keyword = matrix.tocsc()
    lists = matrix.indptr, matrix.indices, by_keyword.indptr, by_keyword.indices
    return _greedy(*lists, weight, column_sums(matrix, weight), cost, float(budget))


@numba.njit(cache=True, nogil=True)
def _column_sums(
    bounds: NDArray[np.int32], columns: NDArray[np.int32], weight: Floats, count: int
) -> Floats:
    sums = np.zeros(count)
    for row in range(len(weight)):
        for entry in range(bounds[row], bounds[row + 1]):
            sums[columns[entry]] += weight[row]
    return sums


@numba.njit(cache=True, nogil=True)
def _greedy(
    post_bounds: NDArray[np.int32],
    keywords_of_post: NDArray[np.int32],
    keyword_bounds: NDArray[np.int32],
    posts_of_keyword: NDArray[np.int32],
    weight: Floats,
    gain: Floats,
    cost: Floats,
    budget: float,
) -> tuple[Ints, float]:
    """Ties go to the larger gain, then to the earlier column."""
    is_covered = np.zeros(len(weight), np.bool_)
    least_gain = 1e-9 * gain.sum() / max(len(posts_of_keyword), 1)
    alive, count = np.arange(len(gain)), len(gain)
    chosen, size, covered = np.empty(len(gain), np.int64), 0, 0.0
    while True:
        best, best_ratio, best_gain, kept = -1, 0.0, 0.0, 0
        for place in range(count):
            keyword = alive[place]
            # Gains and the budget only fall, so a keyword that fails once is out for good.
            if gain[keyword] <= least_gain or cost[keyword] > budget + 1e-9:
                continue
            alive[kept] = keyword
            kept += 1
            at_best_ratio = best_ratio * cost[keyword]
            if gain[keyword] > at_best_ratio * (1 + 1e-9) or (
                gain[keyword] >= at_best_ratio * (1 - 1e-9)
                and gain[keyword] > best_gain * (1 + 1e-9)
            ):
                best, best_ratio, best_gain = keyword, gain[keyword] / cost[keyword], gain[keyword]
        if best < 0:
            return chosen[:size], covered
        chosen[size], size, count = best, size + 1, kept
        covered += best_gain
        budget -= cost[best]
        for entry in range(keyword_bounds[best], keyword_bounds[best + 1]):
            post = posts_of_keyword[entry]
            if not is_covered[post]:
                is_covered[post] = True
                for place in range(post_bounds[post], post_bounds[post + 1]):
                    gain[keywords_of_post[place]] -= weight[post]
        gain[best] = 0
