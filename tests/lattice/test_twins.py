"""Each method against its plain twin, and against brute force."""

import math
import random
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from tagtide.lattice import ExpWeight, LogWeight, PowerWeight, amsp, amwt, hmwt, mft, mmp, mst
from tagtide.lattice.cuts import move_cuts
from tests.lattice import twins
from tests.lattice.samples import Graph, lattice_of, members, random_counts, tiny_lattices


@cache
def medium(seed):
    lattice = lattice_of(random_counts(seed, tags=9, tagsets=20, longest=4))
    return lattice, Graph(lattice)


@cache
def tiny():
    graphs = [(lattice, Graph(lattice)) for lattice in tiny_lattices(25, most_nodes=7)]
    return [(lattice, graph, list(twins.packings(graph))) for lattice, graph in graphs]


def weightings(lattice):
    """Settings for each of the four weights, with every node's gain worked out directly."""
    sizes, alpha = lattice.sizes.tolist(), Fraction(7, 10)
    exact = [alpha * n / lattice.posts - (1 - alpha) / lattice.nodes for n in sizes]
    yield {"alpha": 0.7}, exact
    yield {"weight": PowerWeight(x=0.5, y=1.1, alpha=0.9)}, [0.9 * n**0.5 - 1.1 for n in sizes]
    yield {"weight": LogWeight(x=1, y=1)}, [math.log(n + 1) - 1 for n in sizes]
    yield {"weight": ExpWeight(y=4)}, [math.exp(n) - 4 for n in sizes]


def weights_of(found, gain):
    return [sum(gain[node] for node in part) for part in members(found)]


@pytest.mark.parametrize("seed", range(30))
def test_amsp_makes_as_many_parts_as_its_twin_in_the_same_edge_order(seed):
    lattice, graph = medium(seed)
    rank = lattice.spellings.to_list().index

    def turn(edge):
        parent, child = (sorted(graph.tags[node], key=rank) for node in edge)
        return (2, edge[1]) if parent == child[:-1] else (parent != child[1:], -edge[1])

    order = sorted(graph.edges, key=turn)
    for least in (3, 10, 25):
        assert amsp(lattice, least).partitions.height == len(twins.amsp(graph, least, order))


@pytest.mark.parametrize("seed", range(30))
def test_cuts_move_as_in_the_twin_that_recounts(seed):
    lattice, graph = medium(seed)
    for parts in (2, 4, 9):
        owner = move_cuts(lattice, parts)
        owned = [set(np.flatnonzero(owner == cut).tolist()) for cut in range(owner.max() + 1)]
        assert owned == twins.cuts(graph, parts)


@pytest.mark.parametrize("seed", range(15))
def test_top_methods_weigh_what_their_twins_do(seed):
    # Distinct sizes leave one strongest forest, and no tie between halvings.
    counts = random_counts(seed, tags=7, tagsets=12)
    sizes = random.Random(seed).sample(range(1, 200), len(counts))
    lattice = lattice_of(dict(zip(counts, sizes, strict=True)))
    graph, top = Graph(lattice), min(2 + seed % 3, len(counts))
    assert mft(lattice, top).parts["size"].to_list() == sorted(sizes, reverse=True)[:top]
    for settings, gain in weightings(lattice):
        total = sum(weights_of(mst(lattice, top, **settings), gain))
        assert total == pytest.approx(twins.mst(graph, gain, top))
        if sum(g > 0 for g in gain) >= top:
            for method, twin in [(amwt, twins.amwt), (hmwt, twins.hmwt)]:
                lightest = min(weights_of(method(lattice, top, **settings), gain))
                assert lightest == pytest.approx(twin(graph, gain, top))


def test_mst_is_optimal_under_every_weight():
    for lattice, _, every in tiny():
        for settings, gain in weightings(lattice):
            for top in range(1, min(len(lattice.node_of_tagset), 3) + 1):
                total = sum(weights_of(mst(lattice, top, **settings), gain))
                assert total == pytest.approx(twins.best_top(every, gain, top, sum))


def test_amsp_has_at_most_twice_the_fewest_tree_edges():
    for lattice, graph, every in tiny():
        for least in (2, 4, 7, 12, 20):
            parts = members(amsp(lattice, least))
            placed, most = sum(map(len, parts)), twins.most_partitions(graph, every, least)
            assert len(parts) <= most
            assert placed - len(parts) <= 2 * (placed - most)


def test_the_heuristics_are_near_the_optimum_and_never_past_it():
    shares = {"mmp": [], "amwt": [], "hmwt": []}
    for lattice, graph, every in tiny():
        gain = lattice.sizes.tolist()
        for count in range(2, min(len(lattice.node_of_tagset), 3) + 1):
            best = twins.heaviest_lightest(graph, every, count)
            shares["mmp"].append(mmp(lattice, count).parts["size"].min() / best)
            best = twins.best_top(every, [n - 0.5 for n in gain], count, min)
            for method in (amwt, hmwt):
                found = method(lattice, count, min_node_size=1)
                shares[method.__name__].append(
                    min(weights_of(found, [n - 0.5 for n in gain])) / best
                )
    assert all(max(found) == 1 and np.mean(found) > 0.8 for found in shares.values())
    assert all(np.array(shares["amwt"]) >= shares["hmwt"])
