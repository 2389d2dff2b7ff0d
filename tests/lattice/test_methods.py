"""What every method promises, its edge cases, and the paper's examples."""

import math

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tagtide.errors import TagtideError
from tagtide.lattice import (
    METHODS,
    ExpWeight,
    LogWeight,
    PowerWeight,
    build_lattice,
    count_tagsets,
    nodes_of_posts,
    partition,
    sweep,
)
from tagtide.text import hashtags
from tests.data import real
from tests.lattice.samples import Graph, lattice_of, members, posts_of, random_counts

TOP_METHODS = ("mst", "amwt", "hmwt")


def check_promises(lattice, graph, found):
    parts, settings = members(found), found.settings
    every = members(found, rest=True)
    assert found.parts["size"].to_list() == [graph.size(part) for part in every]
    assert found.parts["nodes"].to_list() == [len(part) for part in every]
    assert found.partitions["rank"].to_list() == list(range(1, len(parts) + 1))
    assert all(len(graph.pieces(part)) == 1 for part in parts)
    for part, tags in zip(parts, found.partitions["tags"], strict=True):
        assert graph.sizes[graph.tags.index(frozenset(tags))] == max(graph.sizes[n] for n in part)
    alpha = settings["alpha"]
    weights = [
        alpha * graph.size(part) / lattice.posts - (1 - alpha) * len(part) / lattice.nodes
        for part in every
    ]
    assert found.parts["weight"].to_list() == pytest.approx(weights)
    by = "size" if found.method == "mmp" or alpha == 0 else "weight"
    assert found.partitions[by].is_sorted(descending=True)

    rest = graph.nodes.difference(*parts)
    components = graph.pieces(graph.nodes)
    if found.method in ("amsp", "mmp"):
        assert set().union(*every) == graph.nodes
        assert found.parts["size"].sum() == lattice.posts
    if found.method == "amsp":
        least = settings["min_size"]
        assert all(graph.size(part) >= least for part in parts)
        assert rest == set().union(*(c for c in components if graph.size(c) < least))
        assert all(sum(graph.sizes[node] >= least for node in part) <= 1 for part in parts)
    elif found.method == "mmp":
        assert len(every) == len(parts) + 1 == min(settings["parts"], len(lattice.node_of_tagset))
        assert all(graph.size(part) for part in every)
        assert all(len(graph.pieces(rest & component)) <= 1 for component in components)
    else:
        assert len(every) == len(parts) == min(settings["top"], len(lattice.node_of_tagset))
        smallest = settings.get("min_node_size", math.inf)
        assert all(len(p) == 1 or min(graph.sizes[n] for n in p) >= smallest for p in parts)


def settings_for(method, seed):
    name = {"amsp": "min_size", "mmp": "parts"}.get(method, "top")
    return {name: [1, 2, 3, 5, 9, 14, 40][seed % 7], "alpha": [0, 0.3, 0.5, 0.8, 0.9, 1][seed % 6]}


@pytest.mark.parametrize("seed", range(42))
def test_every_method_keeps_its_promises_in_any_input_order(seed):
    posts = posts_of(random_counts(seed, tags=6 + seed % 9, tagsets=16, longest=4))
    shuffled = posts.sample(fraction=1, shuffle=True, seed=seed).select(pl.all().list.reverse())
    lattice, again = (build_lattice(count_tagsets(frame)) for frame in (posts, shuffled))
    graph = Graph(lattice)
    for method in METHODS:
        found, other = (
            partition(x, method, **settings_for(method, seed)) for x in (lattice, again)
        )
        check_promises(lattice, graph, found)
        assert_frame_equal(found.parts, other.parts, check_exact=True)
        assert (found.part_of_node == other.part_of_node).all()


def test_the_defaults_keep_the_promises_on_real_posts():
    posts = pl.read_parquet(real("events_crisislex_t26.parquet")).gather_every(4)
    lattice = build_lattice(count_tagsets(posts.select(tags=hashtags(pl.col("text"))), max_tags=5))
    graph = Graph(lattice)
    for method in METHODS:
        found = partition(lattice, method)
        check_promises(lattice, graph, found)
        assert "#sghaze" in found.partitions["label"]


@pytest.mark.parametrize("method", METHODS)
def test_no_tags_one_node_and_no_edges(method):
    assert partition(lattice_of({}), method).parts.is_empty()
    assert partition(lattice_of({"": 3}), method).parts.is_empty()
    assert partition(lattice_of({"a": 3}), method).parts["size"].to_list() == [3]
    apart = partition(lattice_of({"a": 9, "b": 7, "c": 5}), method)
    assert apart.parts["size"].to_list() == [9, 7, 5]


@pytest.mark.parametrize("method", METHODS[1:])
def test_more_parts_than_nodes_gives_one_for_each_tagset_and_says_so(method):
    many = {"parts" if method == "mmp" else "top": 10**12}
    found = partition(lattice_of({"a": 4, "ab": 2, "c": 1}), method, **many)
    assert sorted(found.parts["size"]) == [1, 2, 4]
    assert "allow only 3" in found.notes[0]


def test_a_minimum_above_the_total_leaves_only_the_rest():
    found = partition(lattice_of({"a": 4, "ab": 2, "c": 1}), "amsp", min_size=10**30)
    assert found.partitions.is_empty()
    assert found.parts.select("rank", "size", "is_rest").rows() == [(None, 7, True)]
    assert "Lower the minimum size" in found.notes[0]


@pytest.mark.parametrize("method", TOP_METHODS)
def test_alpha_0_ranks_tagsets_by_size_and_alpha_1_keeps_every_edge(method):
    lattice = lattice_of({"a": 5, "abc": 1, "c": 3, "d": 7})
    assert partition(lattice, method, top=2, alpha=0).parts["label"].to_list() == ["#d", "#a"]
    found = partition(lattice, method, top=2, alpha=1)
    assert found.parts.select("size", "nodes").rows() == [(9, 7), (7, 1)]


def test_a_weak_connector_does_not_join_two_subjects():
    """Figure 4: few posts are about both."""
    lattice = lattice_of({"u": 30, "p": 25, "pu": 2})
    assert partition(lattice, "mst", top=1, min_node_size=3).parts["size"].to_list() == [30]
    assert partition(lattice, "mst", top=1, min_node_size=2).parts["size"].to_list() == [57]


def test_example_3_weighs_9_posts_on_3_nodes():
    counts = {"a": 4, "b": 3, "ab": 2, "cde": 1} | dict.fromkeys("fghijkl", 3) | {"m": 2, "n": 2}
    lattice = lattice_of(counts)
    assert (lattice.posts, lattice.nodes) == (35, 19)
    assert partition(lattice, "mst", top=1, alpha=0.5).parts["weight"][0] == pytest.approx(
        0.0496, abs=5e-5
    )


def test_a_gain_of_exactly_zero_keeps_no_edge():
    lattice = lattice_of({"a": 3, "b": 3, "ab": 3, "c": 19})
    assert partition(lattice, "mst", top=2, alpha=0.7).parts["nodes"].to_list() == [1, 1]
    assert partition(lattice, "mst", top=2, alpha=0.7001).parts["nodes"].to_list() == [1, 3]


@pytest.mark.parametrize("method", TOP_METHODS)
def test_exponential_weights_are_compared_in_logs(method):
    lattice = lattice_of({"a": 2000, "ab": 900, "b": 1500, "c": 1000, "d": 1})
    found = partition(lattice, method, top=2, weight=ExpWeight(y=5))
    assert found.parts["weight"].to_list() == pytest.approx(
        [2000, 1000 if method == "mst" else 1500]
    )
    last = partition(lattice, method, top=5, weight=ExpWeight(y=5)).parts["weight"][-1]
    assert last == pytest.approx(-math.log1p(5 - math.e))


def test_posts_in_the_rest_or_with_no_tag_have_no_part():
    tagsets = count_tagsets(pl.DataFrame({"tags": [["a"], ["c"], [], ["a", "b"]]}))
    lattice = build_lattice(tagsets)
    found = partition(lattice, "amsp", min_size=2)
    assert found.part_of_posts(nodes_of_posts(lattice, tagsets.of_post)).to_list() == [
        0,
        None,
        None,
        0,
    ]


def test_a_sweep_goes_from_coarse_parts_to_fine_ones():
    lattice = lattice_of(random_counts(5, tags=12, tagsets=60))
    for method, over in [("amsp", None), ("mmp", None)]:
        counts = [found.partitions.height for found in sweep(lattice, method, over)]
        assert counts == sorted(counts)
        assert counts[0] < counts[-1]
    tops = [found.parts["size"][0] for found in sweep(lattice, "mst", "alpha", top=1)]
    assert tops == sorted(tops, reverse=True)
    assert tops[0] > tops[-1]
    [swept] = sweep(lattice, "hmwt", "alpha", [0.4], top=3)
    assert_frame_equal(swept.parts, partition(lattice, "hmwt", alpha=0.4, top=3).parts)
    with pytest.raises(TagtideError, match="mmp cannot sweep min_size"):
        sweep(lattice, "mmp", "min_size")


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("louvain", {}, "Choose from amsp, mmp"),
        ("amsp", {"min_size": 0}, "1 or more"),
        ("amsp", {"alpha": 2}, "from 0 to 1"),
        ("mmp", {"parts": 2.5}, "whole number"),
        ("mft", {"top": -1}, "1 or more"),
        ("mst", {"alpha": math.nan}, "from 0 to 1"),
        ("mst", {"alpha": 0.5, "min_node_size": 2}, "only one of"),
        ("amwt", {"weight": LogWeight(x=0, y=1)}, "x must be a number above 0"),
        ("hmwt", {"weight": PowerWeight(x=900, y=1)}, "overflows"),
    ],
)
def test_bad_settings_are_explained(method, settings, message):
    with pytest.raises(TagtideError, match=message):
        partition(lattice_of({"a": 3}), method, **settings)


def test_a_setting_that_the_method_ignores_is_pointed_out():
    assert "mst does not use parts" in partition(lattice_of({"a": 3}), "mst", parts=4).notes[0]
