"""The top partitions (section 4): MST, AMWT, HMWT, and the most frequent tagsets."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tagtide.errors import TagtideError
from tagtide.lattice.arrays import NONE, Counts, Flags, Floats, Ids, ids_where, renumber
from tagtide.lattice.build import Lattice, edges_among
from tagtide.lattice.defaults import (
    RANKING_ALPHA,
    at_least_one,
    default_min_node_size,
    default_parts,
    parts_possible,
)
from tagtide.lattice.result import Partitioning, rank_parts, totals_of
from tagtide.lattice.trees import Forest, root_trees, split_by_halves, split_exactly
from tagtide.lattice.unions import spanning_forest
from tagtide.lattice.weights import Gains, Weight, alpha_for, coverage_gains, shown_weights

_SPLITS: dict[str, Callable[[Forest, int], Ids]] = {
    "mst": partial(split_by_halves, drop_lightest=False),
    "amwt": split_exactly,
    "hmwt": partial(split_by_halves, drop_lightest=True),
}


def mst(
    lattice: Lattice,
    top: int | None = None,
    alpha: float | None = None,
    *,
    min_node_size: int | None = None,
    weight: Weight | None = None,
) -> Partitioning:
    """The `top` partitions (the paper's k) with the greatest total weight. Exact (Theorem 7).

    Only nodes that add weight are joined. Say which do in one of three ways: by `alpha` in
    Definition 1, by `min_node_size`, the fewest posts for such a node, or by another `weight`.
    """
    return _top_parts("mst", lattice, top, *_gains(lattice, alpha, min_node_size, weight))


def amwt(
    lattice: Lattice,
    top: int | None = None,
    alpha: float | None = None,
    *,
    min_node_size: int | None = None,
    weight: Weight | None = None,
) -> Partitioning:
    """The `top` partitions whose lightest is heaviest (section 4.2.1), with `mst`'s settings.

    Exact on the spanning trees of the strongest edges, which is where it splits components.
    """
    return _top_parts("amwt", lattice, top, *_gains(lattice, alpha, min_node_size, weight))


def hmwt(
    lattice: Lattice,
    top: int | None = None,
    alpha: float | None = None,
    *,
    min_node_size: int | None = None,
    weight: Weight | None = None,
) -> Partitioning:
    """`amwt`'s aim by a heuristic (section 4.2.2): halve a part, and drop the lightest."""
    return _top_parts("hmwt", lattice, top, *_gains(lattice, alpha, min_node_size, weight))


def mft(lattice: Lattice, top: int | None = None, alpha: float | None = None) -> Partitioning:
    """The `top` most frequent tagsets, each a part. `alpha` only fills in the `weight` column."""
    wanted = default_parts(lattice) if top is None else at_least_one("top", top)
    alpha = RANKING_ALPHA if alpha is None else alpha
    count, notes = parts_possible(lattice, wanted)
    gains, settings = coverage_gains(lattice, alpha), {"top": wanted, "alpha": alpha}
    found = _result("mft", lattice, gains, *_heaviest_nodes(lattice.sizes, count))
    return found._replace(settings=settings, notes=notes)


def _gains(
    lattice: Lattice, alpha: float | None, min_node_size: int | None, weight: Weight | None
) -> tuple[Gains, dict[str, float]]:
    if sum(given is not None for given in (alpha, min_node_size, weight)) > 1:
        raise TagtideError("Give only one of alpha, the smallest node size and a weight function.")
    if weight is not None:
        return weight.gains(lattice), dict(vars(weight))
    if alpha is None:
        smallest = default_min_node_size(lattice) if min_node_size is None else min_node_size
        alpha = alpha_for(lattice, at_least_one("min_node_size", smallest))
    return coverage_gains(lattice, alpha), {"alpha": alpha}


def _top_parts(
    method: str, lattice: Lattice, top: int | None, gains: Gains, settings: dict[str, float]
) -> Partitioning:
    nodes = ids_where(lattice.sizes >= gains.min_node_size)
    sizes = lattice.sizes[nodes]
    ends, other_ends = edges_among(lattice, nodes)
    component, components, _ = spanning_forest(len(nodes), ends, other_ends)
    if top is None:
        top = default_parts(lattice)
        if method == "mst" and components:
            # More parts would add no weight, and only cut the components up.
            top = min(top, components)
    count, notes = parts_possible(lattice, at_least_one("top", top))

    if len(nodes) <= count:
        nodes, part = _heaviest_nodes(lattice.sizes, count)
    else:
        weights = shown_weights(gains, sizes, component, components)
        chosen = np.zeros(components, np.bool_)
        chosen[_largest(weights, min(count, components))] = True
        kept = chosen[component]
        nodes, part = nodes[kept], renumber(chosen)[component[kept]]
        if method != "mst" or components < count:
            place, forest = _strongest_trees(gains, sizes, ends, other_ends, kept)
            part = _SPLITS[method](forest, count)[place]
            nodes, part = nodes[part != NONE], part[part != NONE]
    settings = {"top": top, **settings, "min_node_size": gains.min_node_size}
    return _result(method, lattice, gains, nodes, part)._replace(settings=settings, notes=notes)


def _largest(values: Counts | Floats, count: int) -> Ids:
    """Where the `count` largest values are, in order of place. Later ones win ties."""
    if not count:
        return np.empty(0, np.int32)
    least = np.sort(values)[-count]
    taken = values > least
    taken[np.flatnonzero(values == least)[taken.sum() - count :]] = True
    return ids_where(taken)


def _heaviest_nodes(sizes: Counts, count: int) -> tuple[Ids, Ids]:
    return _largest(sizes, count), np.arange(count, dtype=np.int32)


def _strongest_trees(
    gains: Gains, sizes: Counts, ends: Ids, other_ends: Ids, kept: Flags
) -> tuple[Ids, Forest]:
    """Maximum spanning trees of the kept nodes, by Lemma 1's edge weight, then the heavier end."""
    number, inside, sizes = renumber(kept), kept[ends], sizes[kept]
    ends, other_ends = number[ends[inside]], number[other_ends[inside]]
    one, other = sizes[ends], sizes[other_ends]
    order = np.argsort(-(np.minimum(one, other) << 32 | np.maximum(one, other)), kind="stable")
    order = order[spanning_forest(len(sizes), ends[order], other_ends[order])[2]]
    ends, other_ends = ends[order], other_ends[order]
    degree = np.bincount(np.concatenate([ends, other_ends]), minlength=len(sizes))
    place, parent = root_trees(ends, other_ends, degree)
    in_preorder = np.empty(len(sizes))
    in_preorder[place] = gains.of_sizes(sizes)
    return place, Forest(parent, in_preorder, gains.in_logs)


def _result(method: str, lattice: Lattice, gains: Gains, nodes: Ids, part: Ids) -> Partitioning:
    sizes, parts = lattice.sizes[nodes], int(part.max(initial=NONE)) + 1
    totals = totals_of(sizes, part, parts)
    totals = totals._replace(label_node=nodes[totals.label_node].astype(np.int64))
    row, frame = rank_parts(lattice, totals, shown_weights(gains, sizes, part, parts))
    part_of_node = np.full(lattice.nodes, NONE, np.int32)
    part_of_node[nodes] = row[part]
    return Partitioning(method, part_of_node, frame, {})
