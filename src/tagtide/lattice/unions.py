"""The kernels that join nodes into groups.

They share one disjoint-set array, `link`: a member holds a node nearer to its group's root, and
a root holds -1 minus the group's posts.
"""

import numba
import numpy as np

from tagtide.lattice.arrays import NONE, Counts, Flags, Ids

_NODE_BITS = 31


@numba.njit(cache=True, nogil=True)
def _root(link: Ids, node: int) -> int:
    while link[node] >= 0:
        if link[link[node]] >= 0:
            link[node] = link[link[node]]
        node = link[node]
    return node


@numba.njit(cache=True, nogil=True)
def _number_groups(link: Ids) -> int:
    """Replace each link by its group's number, given that links lead to lower nodes."""
    groups = 0
    for node in range(len(link)):
        if link[node] < 0:
            link[node] = groups
            groups += 1
        else:
            link[node] = link[link[node]]
    return groups


@numba.njit(cache=True, nogil=True)
def spanning_forest(nodes: int, ends: Ids, other_ends: Ids) -> tuple[Ids, int, Flags]:
    """Each node's component, their count, and the edges that, taken in order, close no cycle."""
    link = np.empty(nodes, np.int32)
    link[:] = NONE
    kept = np.empty(len(ends), np.bool_)
    for edge in range(len(ends)):
        one, other = _root(link, np.int64(ends[edge])), _root(link, np.int64(other_ends[edge]))
        kept[edge] = one != other
        if one != other:
            link[max(one, other)] = min(one, other)
    return link, _number_groups(link), kept


@numba.njit(cache=True, nogil=True)
def merge_light_trees(
    sizes: Counts, prefix: Ids, bounds: Counts, parents: Ids, least: int, link: Ids, best: Counts
) -> int:
    """Lines 1 to 10 of Algorithm 1. Leaves each node's tree in `link`, and returns their count.

    `best`, all zeros at first, holds each small tree's best link to a tree of `least` posts.
    """
    small = -1 - least
    for node in range(len(sizes)):
        link[node] = -1 - sizes[node]
    # Tagsets that share their rarest tags are the most alike, so prefix edges go first.
    for node in range(len(sizes) - 1, -1, -1):
        shorter = prefix[node]
        if shorter != NONE and link[node] > small and link[shorter] > small:
            link[shorter] += link[node] + 1
            link[node] = shorter
    for node in range(len(sizes) - 1, -1, -1):
        one = _root(link, node)
        for edge in range(bounds[node], bounds[node + 1]):
            parent = np.int64(parents[edge])
            other = _root(link, parent)
            if one == other or max(link[one], link[other]) <= small:
                continue
            if min(link[one], link[other]) > small:
                one, other = min(one, other), max(one, other)
                link[one] += link[other] + 1
                link[other] = one
                best[one] = max(best[one], best[other])
            else:
                needy, full = (one, other) if link[one] > small else (other, one)
                strength = (sizes[full] < least) << _NODE_BITS | min(sizes[node], least) + 1
                best[needy] = max(best[needy], strength << _NODE_BITS | full)
    for node in range(len(sizes)):
        if small < link[node] < 0 and best[node]:
            full = _root(link, best[node] & (1 << _NODE_BITS) - 1)
            link[min(node, full)] = small
            link[max(node, full)] = min(node, full)
    return _number_groups(link)
