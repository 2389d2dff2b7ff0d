import random
from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
import pytest

from tagtide.errors import TagtideError
from tagtide.lattice import (
    build_lattice,
    count_tagsets,
    nodes_of_posts,
    tags_of_nodes,
    tagsets_frame,
)
from tests.data import real
from tests.lattice.samples import Graph, lattice_of, random_counts


def cleaned(rows, langs=None, **options):
    """Each post's tags as the lattice holds them."""
    posts = pl.DataFrame({"tags": rows} | ({"lang": langs} if langs else {}))
    tagsets = count_tagsets(posts, **options)
    tags = tagsets_frame(build_lattice(tagsets))["tags"].to_list()
    return [set(tags[number]) if number >= 0 else set() for number in tagsets.of_post]


def test_inflections_merge_under_the_commonest_spelling():
    rows = [["oscars"], ["#Oscars"], ["oscar", "OSCARS"], ["flood"], ["flood"], ["flooding"]]
    assert cleaned(rows) == [{"oscars"}] * 3 + [{"flood"}] * 3
    assert (
        cleaned([["party"], ["parties"], ["running"], ["run"]]) == [{"parties"}] * 2 + [{"run"}] * 2
    )
    assert cleaned([["oscars"], ["oscar"]], stem=False) == [{"oscars"}, {"oscar"}]


@pytest.mark.parametrize(
    "tags",
    [
        ["12.04", "12.10", "12", "1204"],
        ["c", "c++", "c#", ".net", "net"],
        ["news", "new", "universe", "university", "organ", "organic", "hope", "hop"],
        ["ios", "io", "us", "u", "https", "http", "ps4", "ps4s"],
        ["país", "paí", "地震", "地震s", "новости", "новость"],
    ],
)
def test_different_tags_stay_apart(tags):
    assert cleaned([[tag] for tag in tags]) == [{tag} for tag in tags]


def test_tags_seen_only_in_other_languages_are_not_stemmed():
    rows = [["pais"], ["pai"], ["oscars"], ["oscars"], ["oscar"]]
    found = cleaned(rows, ["pt", "pt", "es", "en-GB", None])
    assert found == [{"pais"}, {"pai"}, {"oscars"}, {"oscars"}, {"oscars"}]


def test_stop_tags_and_blanks_go():
    rows = [["RT", "syria"], ["np"], [], None, [None, " ", "#"], ["aries", "ari"]]
    assert cleaned(rows) == [{"syria"}, set(), set(), set(), set(), {"ari"}]
    assert cleaned(rows[:2], stop_tags=["#Syria"]) == [{"rt"}, {"np"}]
    assert cleaned(rows[:2], stop_tags=[]) == [{"rt", "syria"}, {"np"}]


def test_slices_and_chunks_of_a_frame_count_like_any_other():
    posts = pl.concat([pl.DataFrame({"tags": [["x"], ["a", "b"], ["b"]]})] * 3, rechunk=False)
    counted = tagsets_frame(build_lattice(count_tagsets(posts.slice(1, 7))))
    assert counted.select("tags", "size").rows() == [(["x"], 2), (["b"], 2), (["b", "a"], 3)]


@pytest.mark.parametrize(
    ("posts", "options", "message"),
    [
        ({"text": ["#a"]}, {}, "no `tags` column, only: text"),
        ({"tags": ["a b"]}, {}, "Make it a list"),
        ({"tags": [[["a"]]]}, {}, "Make it a list"),
        ({"tags": [["a"]]}, {"max_tags": 0}, "max_tags must be"),
        ({"tags": [["a"]]}, {"stop_tags": "rt"}, "not one string"),
    ],
)
def test_bad_input_is_explained(posts, options, message):
    with pytest.raises(TagtideError, match=message):
        count_tagsets(pl.DataFrame(posts), **options)


def test_a_long_post_keeps_its_commonest_tags():
    long = [f"t{number}" for number in range(5000)]
    rows = [long, ["t7", "t8"], ["t8", "t9"]]
    assert cleaned(rows, max_tags=3)[0] == {"t7", "t8", "t9"}
    shortened = count_tagsets(pl.DataFrame({"tags": rows}), max_tags=3).shortened
    assert shortened == (1, 4997, 3, 5000)
    assert "1 post of up to 5,000 tags" in shortened.message()
    assert count_tagsets(pl.DataFrame({"tags": rows[1:]})).shortened.message() is None


def test_a_flood_is_shortened_and_ordinary_posts_stay_whole():
    rng = random.Random(0)
    ordinary = [[f"o{length}x{tag}" for tag in range(length)] for length in range(1, 11)]
    flood = [[f"f{tag}" for tag in rng.sample(range(9000), 30)] for _ in range(300)]
    found = cleaned(ordinary + flood, max_subsets=12_000)
    assert found[:10] == [set(tags) for tags in ordinary]
    assert all(len(k) == 5 and k < set(tags) for k, tags in zip(found[10:], flood, strict=True))
    tagsets = count_tagsets(pl.DataFrame({"tags": ordinary + flood}), max_subsets=12_000)
    assert (tagsets.sizes.sum(), tagsets.shortened.posts) == (310, 300)


@pytest.mark.parametrize("seed", range(15))
def test_the_lattice_is_every_subset_and_every_step_of_one_tag(seed):
    counts = random_counts(seed, tags=9, tagsets=12, longest=5)
    graph = Graph(lattice_of(counts))
    subsets = {
        frozenset(subset)
        for tags in counts
        for length in range(1, len(tags) + 1)
        for subset in combinations(tags, length)
    }
    assert Counter(graph.tags) == Counter(subsets)
    assert graph.sizes == [counts["".join(sorted(tags))] for tags in graph.tags]
    steps = Counter((tags - {tag}, tags) for tags in subsets for tag in tags if len(tags) > 1)
    assert Counter((graph.tags[up], graph.tags[down]) for up, down in graph.edges) == steps


def test_real_posts_find_their_own_tags_again():
    posts = pl.read_parquet(real("tags_askubuntu.parquet")).head(30_000)
    tagsets = count_tagsets(posts, stem=False, stop_tags=[])
    lattice = build_lattice(tagsets)
    nodes = nodes_of_posts(lattice, tagsets.of_post)
    assert tags_of_nodes(lattice, nodes).list.sort().equals(posts["tags"].list.sort())
    assert np.array_equal(np.bincount(nodes, minlength=lattice.nodes), lattice.sizes)
