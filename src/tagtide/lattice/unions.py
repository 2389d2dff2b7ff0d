"""The kernels that join nodes into groups.

They share one disjoint-set array, `link`. A member holds a lower node of its group, and the
group's root holds `_ROOT` plus its posts. Nodes are unsigned, which spares numba a test for a
negative index on every step and halves the time.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from tagtide.lattice.arrays import NONE, Counts, Flags, Ids

Links = NDArray[np.uint32]

_NODE_BITS = 31
_ROOT = 1 << _NODE_BITS


@numba.njit(cache=True, nogil=True)
def _root(link: Links, start: np.uint32) -> np.uint32:
    root = start
    while link[root] < _ROOT:
        root = link[root]
    while start != root:
        link[start], start = root, link[start]
    return root


@numba.njit(cache=True, nogil=True)
def _number_groups(link: Links, full: int) -> int:
    """Replace each link by its group's number, or by -1 if the root holds less than `full`."""
    groups = 0
    for node in range(len(link)):
        held = link[node]
        inherited = link[min(held, np.uint32(node))]
        link[node] = inherited if held < _ROOT else groups if held >= full else NONE
        groups += held >= full
    return groups


def spanning_forest(nodes: int, ends: Ids, other_ends: Ids) -> tuple[Ids, int, Flags]:
    """Each node's component, their count, and the edges that, taken in order, close no cycle."""
    link, kept = np.full(nodes, _ROOT, np.uint32), np.empty(len(ends), np.bool_)
    components = _join(link, ends, other_ends, kept)
    return link.view(np.int32), components, kept


@numba.njit(cache=True, nogil=True)
def _join(link: Links, ends: Ids, other_ends: Ids, kept: Flags) -> int:
    for edge in range(len(ends)):
        one, other = _root(link, np.uint32(ends[edge])), _root(link, np.uint32(other_ends[edge]))
        kept[edge] = one != other
        if one != other:
            link[max(one, other)] = min(one, other)
    return _number_groups(link, _ROOT)


@numba.njit(cache=True, nogil=True)
def merge_light_trees(
    sizes: Counts, bounds: Counts, parents: Ids, singles: int, least: int, link: Links, best: Counts
) -> int:
    """Lines 1 to 10 of Algorithm 1. Returns the count of full trees, numbered in `link`.

    Small trees merge with each other before any joins a full one, which wastes the fewest posts.
    Edges are taken in three rounds: those that drop a node's rarest tag, those that drop a
    middle one, and those that drop its commonest. So most trees grow around one tag.

    `best`, all zeros at first, holds each small tree's strongest edge to a full tree.
    """
    nodes, full, heavy = len(sizes), _ROOT + least, _ROOT + least + 1
    for step in range(nodes):
        link[step] = heavy if sizes[step] >= least else _ROOT + sizes[step]
    for round_ in range(3):
        for step in range(singles, nodes):
            node = np.uint32(step if round_ == 2 else nodes - 1 + singles - step)
            first, last = bounds[node], bounds[node + np.uint32(1)] - 1
            start = last if round_ == 0 else first + (round_ == 1)
            for edge in range(start, last if round_ == 1 else start + 1):
                one, other = _root(link, node), _root(link, np.uint32(parents[np.uint64(edge)]))
                needy, fuller = (one, other) if link[one] < link[other] else (other, one)
                if one == other or link[needy] >= full:
                    continue
                if link[fuller] < full:
                    one, other = min(one, other), max(one, other)
                    link[one] = min(np.int64(link[one]) + link[other] - _ROOT, full)
                    link[other] = one
                    if best[other]:
                        best[one] = max(best[one], best[other])
                else:
                    # A heavy node is the last resort, as in line 9.
                    strength = (link[fuller] == full) << _NODE_BITS | sizes[node] + 1
                    best[needy] = max(best[needy], strength << _NODE_BITS | fuller)
    for step in range(nodes):
        node = np.uint32(step)
        if _ROOT <= link[node] < full and best[node]:
            host = _root(link, np.uint32(best[node] & _ROOT - 1))
            link[min(node, host)] = full
            link[max(node, host)] = min(node, host)
    return _number_groups(link, full)
