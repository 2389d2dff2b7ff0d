"""The paper's algorithms against plain twins, and the optimiser against brute force."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import sparse

from tagtide.errors import TagtideError
from tagtide.keywords import gap, greedy, optimality_gap
from tagtide.keywords.optimiser import POSTS, Problem, amounts_of, maximise
from tests.keywords.support import covered, posts_of, random_cover

SEEDS = range(25)


def plain_greedy(matrix, weight, cost, budget, among):
    chosen = []
    while True:
        spent, so_far = cost[chosen].sum(), covered(matrix, weight, chosen)
        ratios = {
            word: (covered(matrix, weight, [*chosen, word]) - so_far) / cost[word]
            for word in among
            if spent + cost[word] <= budget
        }
        if max(ratios.values(), default=0) <= 0:
            return chosen
        chosen.append(max(ratios, key=ratios.get))


def plain_atm(matrix, weight, volume, limit, budget):
    words = range(matrix.shape[1])
    options = [[word] for word in words if volume[word] <= budget]
    options.insert(0, plain_greedy(matrix, weight, volume, budget, words))
    chosen = max(options, key=lambda option: covered(matrix, weight, option))
    if len(chosen) <= limit:
        return chosen
    return plain_greedy(matrix, weight, np.ones(len(volume)), limit, chosen)


def optimum(matrix, weight, limit, fits):
    sets = (s for size in range(limit + 1) for s in combinations(range(matrix.shape[1]), size))
    holds = matrix.toarray() > 0
    return max(weight[holds[:, list(s)].any(axis=1)].sum() for s in sets if fits(list(s)))


def test_algorithm_3_agrees_with_its_twin_and_stops_at_zero_gain():
    for seed in SEEDS:
        matrix, weight, _ = random_cover(seed)
        for limit in (3, 10):
            twin = plain_greedy(matrix, weight, np.ones(10), limit, range(10))
            assert greedy.cardinality_greedy(matrix, weight, limit).tolist() == twin


@pytest.mark.parametrize(("limit", "budget"), [(2, 50), (10, 20), (10, 0.5), (3, np.inf)])
def test_algorithms_4_and_5_agree_with_their_twin(limit, budget):
    for seed in SEEDS:
        problem = *random_cover(seed), limit, budget
        assert greedy.atm(*problem).tolist() == plain_atm(*problem)


def test_algorithm_4_takes_one_large_keyword_over_a_bargain_that_blocks_it():
    matrix = sparse.csr_array(np.eye(2))
    chosen = greedy.budget_greedy(matrix, np.array([1.0, 9.0]), np.array([1.0, 10.0]), 10)
    assert chosen.tolist() == [1]


@pytest.mark.parametrize("summed", [True, False])
def test_the_optimiser_keeps_both_limits_and_is_near_the_optimum(summed):
    shares = []
    for seed in SEEDS:
        matrix, weight, volume = random_cover(seed)
        merit = np.ones(30) if summed else (np.arange(30) % 3 > 0) * 1.0
        problem = Problem.of(matrix, amounts_of(weight, merit))._replace(summed=summed)
        if summed:
            problem.totals[:, POSTS] = volume

        def fits(chosen, matrix=matrix, weight=weight, volume=volume):
            return volume[chosen].sum() <= 35 if summed else covered(matrix, weight, chosen) <= 20

        plan = maximise(problem, 3, 35 if summed else 20)
        assert len(plan.keywords) <= 3
        assert fits(plan.keywords)
        assert plan.on_topic == pytest.approx(covered(matrix, weight * merit, plan.keywords))
        shares.append(plan.on_topic / optimum(matrix, weight * merit, 3, fits))
    assert 0.98 <= np.mean(shares) <= 1 + 1e-9


@pytest.fixture
def triangle():
    """Any one word covers two thirds, and half of each would cover all."""
    texts = ["alpha beta", "beta gamma", "alpha gamma"]
    return posts_of(dict.fromkeys(texts, 2), on_topic=texts).with_columns(weight=1.0)


def test_the_gap_is_to_the_exact_optimum(triangle):
    found = optimality_gap(triangle, max_keywords=3, budget=6)
    assert (found.coverage, found.bound, found.gap) == pytest.approx((2 / 3, 2 / 3, 0))
    assert found.is_exact


def test_the_gap_falls_back_to_the_linear_bound(triangle, monkeypatch):
    solve = gap.optimize.milp

    def out_of_time(*arguments, integrality, **options):
        found = solve(*arguments, integrality=integrality, **options)
        found.success = not integrality.any()
        return found

    monkeypatch.setattr(gap.optimize, "milp", out_of_time)
    found = optimality_gap(triangle, max_keywords=3, budget=6)
    assert (found.bound, found.gap, found.is_exact) == pytest.approx((1, 1 / 3, False))


def test_the_gap_of_a_sample_that_nothing_can_cover(triangle):
    assert optimality_gap(triangle, max_keywords=3, budget=1).gap == 0
    assert optimality_gap(triangle, max_keywords=3, budget=None, min_posts=9).keywords == []
    with pytest.raises(TagtideError, match="no on-topic post"):
        optimality_gap(triangle.with_columns(on_topic=pl.lit(False)), max_keywords=3, budget=None)
