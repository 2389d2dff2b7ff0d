"""Settings drawn from the data, for users who give none."""

import math
from numbers import Integral

from tagtide.errors import TagtideError
from tagtide.lattice.build import Lattice

RANKING_ALPHA = 0.25
_MOST_PARTS = 100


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
    return max(round(math.sqrt(lattice.posts) / 20), 2)


def parts_possible(lattice: Lattice, wanted: int) -> tuple[int, tuple[str, ...]]:
    """A part with no posts is of no use, so there are never more parts than tagsets."""
    tagsets = len(lattice.node_of_tagset)
    if wanted <= tagsets or not tagsets:
        return min(wanted, tagsets), ()
    return tagsets, (f"Asked for {wanted:,} parts, but distinct tagsets allow only {tagsets:,}.",)
