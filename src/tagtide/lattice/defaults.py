"""Settings drawn from the data, for users who give none."""

import math
from numbers import Integral

import numpy as np

from tagtide.errors import TagtideError
from tagtide.lattice.arrays import ids_where
from tagtide.lattice.build import Lattice, edges_among
from tagtide.lattice.unions import spanning_forest

RANKING_ALPHA = 0.25
_MOST_PARTS = 100
_NEAR_PEAK = 0.95


def at_least_one(name: str, value: float) -> int:
    if not isinstance(value, Integral) or value < 1:
        raise TagtideError(f"{name} must be a whole number of 1 or more, not {value}.")
    return int(value)


def default_min_size(lattice: Lattice) -> int:
    """A tenth of the square root of the posts: 10 for 10,000, and 100 for a million."""
    return min(max(round(math.sqrt(lattice.posts) / 10), 2), max(lattice.posts, 1))


def default_parts(lattice: Lattice) -> int:
    """A third of the square root of the posts, up to the paper's 100."""
    wanted = min(max(round(math.sqrt(lattice.posts) / 3), 3), _MOST_PARTS)
    return max(min(wanted, len(lattice.node_of_tagset)), 1)


def default_min_node_size(lattice: Lattice) -> int:
    """The smallest node size that can be linked before the subjects run together.

    As smaller nodes are linked, the entropy of the top components' shares of the posts rises,
    because they cover more, and then falls, because they merge. This stops 5% past the peak.
    """
    top, sizes = default_parts(lattice), np.sort(lattice.sizes[lattice.node_of_tagset])
    size = chosen = int(sizes[-top]) if len(sizes) else 1
    peak = 0.0
    while size:
        nodes = ids_where(lattice.sizes >= size)
        component, _, _ = spanning_forest(len(nodes), *edges_among(lattice, nodes))
        shares = np.sort(np.bincount(component, lattice.sizes[nodes]))[-top:] / lattice.posts
        entropy = -(shares * np.log(shares)).sum()
        if entropy < _NEAR_PEAK * peak:
            break
        peak, chosen, size = max(peak, entropy), size, size * 3 // 4
    return chosen


def parts_possible(lattice: Lattice, wanted: int) -> tuple[int, tuple[str, ...]]:
    """A part with no posts is of no use, so there are never more parts than tagsets."""
    tagsets = len(lattice.node_of_tagset)
    if wanted <= tagsets or not tagsets:
        return min(wanted, tagsets), ()
    return tagsets, (f"Asked for {wanted:,} parts, but distinct tagsets allow only {tagsets:,}.",)
