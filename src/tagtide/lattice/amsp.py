"""AMSP: as many partitions as it can find of at least `min_size` posts (section 3.1)."""

import numpy as np

from tagtide.lattice.arrays import NONE
from tagtide.lattice.build import Lattice
from tagtide.lattice.defaults import RANKING_ALPHA, at_least_one, default_min_size
from tagtide.lattice.result import Partitioning, rank_parts, totals_of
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
    link, best = np.empty(lattice.nodes, np.uint32), np.zeros(lattice.nodes, np.int64)
    trees = merge_light_trees(
        lattice.sizes, lattice.bounds, lattice.parents, len(lattice.spellings), least, link, best
    )
    # A node in no full tree has the number -1, which counts it in one more row: the rest.
    tree = link.view(np.int32)
    totals = totals_of(lattice.sizes, tree, trees + int(tree.min(initial=0) == NONE))
    weights = coverage_weight(lattice, alpha, totals.size, totals.nodes)
    row, parts = rank_parts(lattice, totals, weights, by_size=alpha == 0, rest=trees)
    notes = []
    if lattice.posts and not trees:
        notes.append(f"No connected tags have {min_size:,} posts. Lower the minimum size.")
    settings = {"min_size": min_size, "alpha": alpha}
    return Partitioning("amsp", row[tree], parts, settings, tuple(notes))
