"""How good the lattice methods' answers are, by their own aims."""

import altair as alt
import numba
import numpy as np
import polars as pl
from scipy import sparse

from benchmarks.firehose import counted_tagsets
from benchmarks.harness import Page
from benchmarks.lattices import REAL, real_posts, run, tag_matrix
from tagtide.lattice import (
    Lattice,
    Tagsets,
    amsp,
    amwt,
    build_lattice,
    children_of_edges,
    count_tagsets,
    hmwt,
    mmp,
    mst,
)
from tagtide.lattice.unions import spanning_forest
from tests.lattice import twins
from tests.lattice.samples import Graph, members, tiny_lattices

TINY, TINY_NODES = 200, 8


@numba.njit
def _merge_if_either_is_small(size, least, ends, other_ends):
    leader, merged = np.arange(len(size)), np.zeros(len(ends), np.bool_)
    for edge in range(len(ends)):
        one, other = ends[edge], other_ends[edge]
        while leader[one] != one:
            leader[one] = one = leader[leader[one]]
        while leader[other] != other:
            leader[other] = other = leader[leader[other]]
        if one != other and min(size[one], size[other]) < least:
            leader[one], merged[edge] = other, True
            size[other] += size[one]
    return merged


def random_order_amsp(lattice: Lattice, least: int) -> np.ndarray:
    """Algorithm 1 with a random spanning forest and edge order. The rest is -1."""
    rng, child, parent = np.random.default_rng(0), children_of_edges(lattice), lattice.parents
    is_light = np.maximum(lattice.sizes[child], lattice.sizes[parent]) < least
    light = rng.permutation(np.flatnonzero(is_light))
    forest = light[spanning_forest(lattice.nodes, child[light], parent[light])[2]]
    order = np.concatenate([rng.permutation(forest), rng.permutation(np.flatnonzero(~is_light))])
    order = order[
        _merge_if_either_is_small(lattice.sizes.copy(), least, child[order], parent[order])
    ]
    tree = spanning_forest(lattice.nodes, child[order], parent[order])[0]
    return np.where(np.bincount(tree, lattice.sizes)[tree] >= least, tree, -1)


def _count_and_coherence(tagsets: Tagsets, part: np.ndarray) -> tuple[int, str]:
    placed = np.flatnonzero(part >= 0)
    posts = sparse.csr_array(
        (tagsets.sizes[placed], (part[placed], placed)), shape=(part.max() + 1, len(part))
    )
    sharing = (posts @ tag_matrix(tagsets)).max(axis=1).sum()
    return len(np.unique(part[placed])), f"{sharing / posts.sum():.1%}"


def edge_order(page: Page, counted: dict[str, Tagsets]) -> None:
    page.text("""
        ## AMSP's edge order against a random one

        Both are Algorithm 1. Coherence is the share of placed posts that carry their partition's
        commonest tag. The target is more partitions, and more coherent ones.
    """)
    rows = []
    for name, tagsets in counted.items():
        lattice = build_lattice(tagsets)
        for least in (10, 100):
            found, row = amsp(lattice, least), {"posts": name, "c": least}
            ours = np.where(found.part_of_node < found.partitions.height, found.part_of_node, -1)
            for suffix, part in (("", ours), (", random", random_order_amsp(lattice, least))):
                count, coherence = _count_and_coherence(tagsets, part[lattice.node_of_tagset])
                row |= {f"partitions{suffix}": count, f"coherence{suffix}": coherence}
            rows.append(row)
    page.table(rows)


def against_brute_force(page: Page) -> None:
    page.text(f"""
        ## Distance from the optimum

        Every partitioning of {TINY} random lattices of 4 to {TINY_NODES} nodes is tried, with c of
        4, 12 and 20, q and k of 2 to 4, and α = 0.8. The table gives each method's objective as a
        share of the best, over the cases where the best is above 0.
    """)
    shares: dict[str, list[float]] = {}
    for lattice in tiny_lattices(TINY, TINY_NODES):
        graph = Graph(lattice)
        every = list(twins.packings(graph))
        gain = 0.8 * lattice.sizes / lattice.posts - 0.2 / lattice.nodes
        cases = [
            (
                "AMSP: partitions",
                len(members(amsp(lattice, c))),
                twins.most_partitions(graph, every, c),
            )
            for c in (4, 12, 20)
        ]
        for count in range(2, min(len(lattice.node_of_tagset), 4) + 1):
            lightest = mmp(lattice, count).parts["size"].min()
            cases.append(
                ("MMP: lightest size", lightest, twins.heaviest_lightest(graph, every, count))
            )
            for method, combine in ((mst, sum), (amwt, min), (hmwt, min)):
                aim = (
                    f"{method.__name__.upper()}: {'total' if combine is sum else 'lightest'} weight"
                )
                weights = method(lattice, count, 0.8).parts["weight"]
                cases.append((aim, combine(weights), twins.best_top(every, gain, count, combine)))
        for aim, found, best in cases:
            if best > 1e-12:
                shares.setdefault(aim, []).append(found / best)
    page.table(
        [
            {
                "objective": aim,
                "cases": len(found),
                "optimal in": f"{np.isclose(found, 1).mean():.1%}",
                "mean share": f"{np.mean(found):.1%}",
                "worst share": f"{min(found):.1%}",
            }
            for aim, found in shares.items()
        ]
    )


def lightest_parts(page: Page, counted: dict[str, Tagsets]) -> None:
    page.text("""
        ## HMWT's lightest part against AMWT's

        The paper's Figure 11, where the two differ by under 0.04%. Each cell is HMWT's lightest
        weight as a share of AMWT's. It is empty where too few nodes have a positive weight.
    """)
    settings = [(k, 0.25) for k in (10, 100, 1000)] + [(100, a) for a in (0.001, 0.01, 0.1, 0.5)]
    rows, points = [], []
    for name, tagsets in counted.items():
        lattice, row = build_lattice(tagsets), {"posts": name}
        for top, alpha in settings:
            exact, quick = (
                run(lattice, m, top, alpha).parts["weight"].min() for m in ("amwt", "hmwt")
            )
            row[f"k = {top}, α = {alpha}"] = f"{quick / exact:.1%}" if exact > 0 else None
            if name not in REAL and alpha == 0.25:
                points += [(top, "AMWT", exact), (top, "HMWT", quick)]
        rows.append(row)
    page.table(rows)
    frame = pl.DataFrame(points, schema=["k", "method", "lightest weight"], orient="row")
    log = alt.Scale(type="log")
    chart = alt.Chart(frame).mark_line(point=True)
    chart = chart.encode(alt.X("k", scale=log), alt.Y("lightest weight", scale=log), color="method")
    page.chart("lattice_lightest", chart, "The lightest weight against k, on the generated day")


def main() -> None:
    page = Page("lattice_quality", "Lattice methods by their own aims")
    page.text("[Finding planted partitions](lattice_planted.md) compares them with other methods.")
    counted = {name: count_tagsets(real_posts(name)) for name in REAL}
    counted["generated day"] = counted_tagsets()
    edge_order(page, counted)
    against_brute_force(page)
    lightest_parts(page, counted)
    page.save()


if __name__ == "__main__":
    main()
