"""MMP: a given number of partitions, the lightest as heavy as it can make it (section 3.2)."""

import numpy as np

from tagtide.lattice.arrays import NONE, Counts, Ids, starts_of_runs
from tagtide.lattice.build import Lattice, children_of_edges
from tagtide.lattice.cuts import ROOT, move_cuts
from tagtide.lattice.defaults import RANKING_ALPHA, at_least_one, default_parts, parts_possible
from tagtide.lattice.result import Partitioning, rank_parts, totals_of
from tagtide.lattice.unions import spanning_forest
from tagtide.lattice.weights import coverage_weight


def mmp(lattice: Lattice, parts: int | None = None, alpha: float | None = None) -> Partitioning:
    """Split the lattice into `parts` parts (the paper's q) by Algorithm 2, ranked by size.

    One of them is the rest, which alone may span several components. The method is a heuristic,
    with no bound. `alpha` only fills in the `weight` column.
    """
    wanted = default_parts(lattice) if parts is None else at_least_one("parts", parts)
    alpha = RANKING_ALPHA if alpha is None else alpha
    count, notes = parts_possible(lattice, wanted)
    owner = np.zeros(lattice.nodes, np.int32)
    if count > 1:
        owner = move_cuts(lattice, count)
        _place_waiting_cuts(lattice.sizes, owner, count)
        owner = _reattach_stranded(lattice, owner)
    totals = totals_of(lattice.sizes, owner, count)
    weights = coverage_weight(lattice, alpha, totals.size, totals.nodes)
    row, frame = rank_parts(lattice, totals, weights, by_size=True, rest=ROOT)
    return Partitioning("mmp", row[owner], frame, {"parts": wanted, "alpha": alpha}, notes)


def _place_waiting_cuts(sizes: Counts, owner: Ids, count: int) -> None:
    """Give each cut that found no move one node: the heaviest that its part can spare."""
    placed = int(owner.max()) + 1
    if placed < count:
        spare = sizes.copy()
        spare[totals_of(sizes, owner, placed).label_node] = 0
        owner[np.argsort(-spare, kind="stable")[: count - placed]] = np.arange(placed, count)


def _reattach_stranded(lattice: Lattice, owner: Ids) -> Ids:
    """Keep each part's heaviest piece in a component; the others go to a neighbouring part."""
    child, parent = children_of_edges(lattice), lattice.parents
    inside = owner[child] == owner[parent]
    piece, pieces, _ = spanning_forest(lattice.nodes, child[inside], parent[inside])
    child, parent = child[~inside], parent[~inside]
    lower, upper = piece[child], piece[parent]
    component, _, _ = spanning_forest(pieces, lower, upper)
    totals = totals_of(lattice.sizes, piece, pieces)
    part = owner[totals.label_node]
    key = component.astype(np.int64) << 32 | part
    order = np.lexsort((-totals.size, key))
    part[order[~starts_of_runs(key[order])]] = NONE

    # The strongest link is the one whose longer tagset has the most posts.
    needy, giver = np.concatenate([lower, upper]), np.concatenate([upper, lower])
    strength = np.tile(lattice.sizes[child] + 1, 2)
    while (open_ := part[needy] == NONE).any():
        needy, giver, strength = needy[open_], giver[open_], strength[open_]
        offered = part[giver] != NONE
        best = np.zeros(pieces, np.int64)
        np.maximum.at(best, needy[offered], strength[offered] << 32 | part[giver[offered]])
        part[best > 0] = best[best > 0].astype(np.int32)
    return part[piece]
