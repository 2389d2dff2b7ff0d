"""What a partition is worth: Definition 1, and the three other weights of Example 2.

Each is a sum over the partition's nodes of a gain that rises with the node's size.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from tagtide.errors import TagtideError
from tagtide.lattice.arrays import Counts, Floats, Ids
from tagtide.lattice.build import Lattice


class Gains(NamedTuple):
    """A weight function, fitted to one lattice.

    An edge is kept if both its nodes have `min_node_size` posts. With `in_logs`, `of_sizes` gives
    the logarithm of a positive gain, and `cost` is what the others are short of e^N.
    """

    of_sizes: Callable[[Counts], Floats]
    min_node_size: int
    in_logs: bool = False
    cost: float = 0.0


def coverage_weight(lattice: Lattice, alpha: float, sizes: Counts, nodes: Counts | int) -> Floats:
    """Definition 1, for parts with these numbers of posts and of nodes."""
    _check_alpha(alpha)
    return sizes * (alpha / max(lattice.posts, 1)) - nodes * ((1 - alpha) / max(lattice.nodes, 1))


def coverage_gains(lattice: Lattice, alpha: float) -> Gains:
    """Definition 1, node by node."""
    _check_alpha(alpha)
    posts, nodes = max(lattice.posts, 1), max(lattice.nodes, 1)
    # The decimal that the user wrote, so that a gain of exactly 0 is not left to rounding.
    exact = Fraction(str(alpha))
    if exact in (0, 1):
        smallest = 0 if exact else posts + 1
    else:
        smallest = min(math.floor((1 - exact) * posts / (exact * nodes)), posts) + 1
    return Gains(lambda sizes: coverage_weight(lattice, alpha, sizes, 1), smallest)


def alpha_for(lattice: Lattice, min_node_size: int) -> float:
    """The alpha at which nodes of this size gain and smaller ones lose, by equal margins."""
    posts = max(lattice.posts, 1)
    return posts / (posts + (min(min_node_size, posts + 1) - 0.5) * max(lattice.nodes, 1))


def _check_alpha(alpha: float) -> None:
    if not 0 <= alpha <= 1:
        raise TagtideError(f"alpha must be from 0 to 1, not {alpha}.")


def _check_positive(weight: object) -> None:
    for name, value in vars(weight).items():
        if not 0 < value < math.inf:
            raise TagtideError(f"The weight's {name} must be a number above 0, not {value}.")


def _fitted(lattice: Lattice, of_sizes: Callable[[Counts], Floats]) -> Gains:
    sizes = range(lattice.posts + 1)
    return Gains(of_sizes, bisect_left(sizes, True, key=lambda n: of_sizes(np.array([n]))[0] > 0))


@dataclass(frozen=True)
class PowerWeight:
    """alpha * N^x - y for each node."""

    x: float
    y: float
    alpha: float = 1.0

    def gains(self, lattice: Lattice) -> Gains:
        _check_positive(self)
        if self.x * math.log(lattice.posts + 1) + max(math.log(self.alpha), 0) > 690:
            raise TagtideError(f"N^{self.x} overflows on {lattice.posts:,} posts. Use a smaller x.")
        return _fitted(lattice, lambda sizes: self.alpha * sizes ** float(self.x) - self.y)


@dataclass(frozen=True)
class LogWeight:
    """log(N + x) - y for each node."""

    x: float
    y: float

    def gains(self, lattice: Lattice) -> Gains:
        _check_positive(self)
        return _fitted(lattice, lambda sizes: np.log(sizes + self.x) - self.y)


@dataclass(frozen=True)
class ExpWeight:
    """e^N - y for each node. A weight w overflows, so it is shown as sign(w) * log(1 + |w|)."""

    y: float

    def gains(self, lattice: Lattice) -> Gains:
        _check_positive(self)
        log_y = math.log(self.y)
        smallest = max(math.floor(log_y) + 1, 0)
        return Gains(lambda sizes: sizes + np.log(-np.expm1(log_y - sizes)), smallest, True, self.y)


Weight = PowerWeight | LogWeight | ExpWeight


def shown_weights(gains: Gains, sizes: Counts, group: Ids, groups: int) -> Floats:
    """The weight of each group of nodes. In logs, a node that gains nothing must be alone."""
    if not gains.in_logs:
        return np.bincount(group, gains.of_sizes(sizes), groups).astype(np.float64)
    gaining = sizes >= gains.min_node_size
    weights = np.zeros(groups)
    np.logaddexp.at(weights, group[gaining], gains.of_sizes(sizes[gaining]))
    weights[group[~gaining]] = -np.log1p(gains.cost - np.exp(sizes[~gaining]))
    return weights
