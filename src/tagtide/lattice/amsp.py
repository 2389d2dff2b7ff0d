"""AMSP: as many partitions as it can find of at least `min_size` posts (section 3.1)."""

import numpy as np

from tagtide.lattice.arrays import NONE, renumber
from tagtide.lattice.build import Lattice
from tagtide.lattice.defaults import RANKING_ALPHA, at_least_one, default_min_size
from tagtide.lattice.result import Partitioning, Totals, rank_parts, totals_of
from tagtide.lattice.unions import merge_light_trees
from tagtide.lattice.weights import coverage_weight


def amsp(lattice: Lattice, min_size: int | None = None, alpha: float | None = None) -> Partitioning:
    """Split the lattice into many connected parts of `min_size` posts or more (the paper's c).

    The parts' trees have at most twice the fewest edges possible (Theorem 3). Components with
    fewer posts make up the rest. `alpha` only ranks the parts, by the weight of Definition 1.
    """
    min_size = default_min_size(lattice) if min_size is None else at_least_one("min_size", min_size)
    alpha = RANKING_ALPHA if alpha is None else alpha
    least = min(min_size, lattice.posts + 1)
    tree, best = np.empty(lattice.nodes, np.int32), np.zeros(lattice.nodes, np.int64)
    trees = merge_light_trees(
        lattice.sizes, lattice.prefix, lattice.bounds, lattice.parents, least, tree, best
    )
    of_trees = totals_of(lattice.sizes, tree, trees)
    full = of_trees.size >= least
    totals, group, rest = Totals(*(column[full] for column in of_trees)), renumber(full), NONE
    if not full.all():
        group[~full] = rest = len(totals.size)
        totals = Totals(
            np.append(totals.size, lattice.posts - totals.size.sum()),
            np.append(totals.nodes, lattice.nodes - totals.nodes.sum()),
            np.append(totals.label_node, 0),
        )
    weights = coverage_weight(lattice, alpha, totals.size, totals.nodes)
    row, parts = rank_parts(lattice, totals, weights, by_size=alpha == 0, rest=rest)
    notes = []
    if trees and not full.any():
        notes.append(
            f"No connected tags have {min_size:,} posts: the most is {of_trees.size.max():,}. "
            "Lower the minimum size."
        )
    settings = {"min_size": min_size, "alpha": alpha}
    return Partitioning("amsp", row[group][tree], parts, settings, tuple(notes))
