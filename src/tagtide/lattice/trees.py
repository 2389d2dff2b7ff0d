"""Max-min splitting of weighted trees.

A forest is an array `parent` in preorder, with -1 at each root, so that every subtree is a slice.
With `in_logs`, gains and weights are logarithms.
"""

import heapq
import math
from itertools import count
from typing import NamedTuple

import numba
import numpy as np

from tagtide.lattice.arrays import NONE, Counts, Flags, Floats, Ids, ids_where


class Forest(NamedTuple):
    parent: Ids
    gains: Floats
    in_logs: bool

    def bounds(self) -> Ids:
        """Where each tree starts, and then where the last one ends."""
        return np.append(ids_where(self.parent == NONE), np.int32(len(self.parent)))


@numba.njit(cache=True, nogil=True)
def root_trees(ends: Ids, other_ends: Ids, degree: Counts) -> tuple[Ids, Ids]:
    """Each node's place in preorder, and the forest's `parent` array, from the trees' edges."""
    nodes = len(degree)
    # Once a node has one edge left, the XOR of its remaining neighbours is its parent.
    above, span = np.empty(nodes, np.int32), np.empty(nodes, np.int32)
    above[:], span[:] = 0, 1
    for edge in range(len(ends)):
        above[ends[edge]] ^= other_ends[edge]
        above[other_ends[edge]] ^= ends[edge]
    place, peeled, done = np.empty(nodes, np.int32), np.empty(nodes, np.int32), 0
    for leaf in range(nodes):
        while degree[leaf] == 1:
            up = above[leaf]
            place[leaf], peeled[done], degree[leaf] = span[up], leaf, NONE
            done += 1
            span[up] += span[leaf]
            above[up] ^= leaf
            degree[up] -= 1
            leaf = up
    parent, start = np.empty(nodes, np.int32), 0
    for root in range(nodes):
        if degree[root] == 0:
            place[root], parent[start] = start, NONE
            start += span[root]
    for step in range(done - 1, -1, -1):
        node = peeled[step]
        place[node] += place[above[node]]
        parent[place[node]] = place[above[node]]
    return place, parent


@numba.njit(cache=True, nogil=True)
def _add(one: float, other: float, in_logs: bool) -> float:
    if not in_logs:
        return one + other
    return max(one, other) + math.log1p(math.exp(-abs(one - other)))


@numba.njit(cache=True, nogil=True)
def _carve(
    parent: Ids, gains: Floats, in_logs: bool, start: int, floor: float, heads: Flags
) -> tuple[int, float, float]:
    """Cut off each subtree as soon as it weighs `floor`, which gives the most such pieces.

    The arrays are the forest's from `start`, and `gains` is used up. Returns the count of
    pieces, the lightest of them, and the heaviest subtree that fell short.
    """
    pieces, lightest, nearest = 0, math.inf, -math.inf
    for node in range(len(parent) - 1, -1, -1):
        heads[node] = gains[node] >= floor
        if heads[node]:
            pieces, lightest = pieces + 1, min(lightest, gains[node])
        else:
            nearest = max(nearest, gains[node])
            if parent[node] != NONE:
                up = parent[node] - start
                gains[up] = _add(gains[up], gains[node], in_logs)
    return pieces, lightest, nearest


def _highest_floor(forest: Forest, start: int, end: int, pieces: int) -> tuple[Flags, Flags]:
    """The pieces' top nodes at the highest floor that gives enough of them, and just above it."""
    parent, gains = forest.parent[start:end], forest.gains[start:end]
    heads, fewer = np.empty(end - start, np.bool_), np.empty(end - start, np.bool_)

    def carve(floor: float, into: Flags) -> tuple[int, float, float]:
        return _carve(parent, gains.copy(), forest.in_logs, start, floor, into)

    # Both ends snap to weights that occur, so the search ends on the exact optimum.
    low, high = float(gains.min()), carve(math.inf, heads)[2]
    while low < high:
        found, lightest, nearest = carve(max((low + high) / 2, math.nextafter(low, high)), heads)
        low, high = (lightest, high) if found >= pieces else (low, nearest)
    carve(low, heads)
    carve(math.nextafter(low, math.inf), fewer)
    return heads, fewer


def split_exactly(forest: Forest, pieces: int) -> Ids:
    """Each node's piece (-1 for none), such that the lightest piece is as heavy as can be."""
    bounds = forest.bounds()
    most, sure = (
        np.add.reduceat(heads, bounds[:-1], dtype=np.int64)
        for heads in _highest_floor(forest, 0, len(forest.parent), pieces)
    )
    # Among pieces that tie for lightest, those of the trees with the fewest are taken first.
    order = np.argsort(sure, kind="stable")
    extra = np.minimum(np.cumsum((most - sure)[order]), pieces - sure.sum())
    sure[order] += np.diff(extra, prepend=0)

    heads = np.zeros(len(forest.parent), np.bool_)
    heads[bounds[:-1][sure > 0]] = True
    for tree in np.flatnonzero(sure > 1):
        start, end = int(bounds[tree]), int(bounds[tree + 1])
        found, _ = _highest_floor(forest, start, end, sure[tree])
        heads[start + np.flatnonzero(found)[1 - sure[tree] :]] = True
    return _label_pieces(forest.parent, heads)


@numba.njit(cache=True, nogil=True)
def _label_pieces(parent: Ids, heads: Flags) -> Ids:
    piece, pieces = np.empty(len(parent), np.int32), 0
    for node in range(len(parent)):
        if heads[node]:
            piece[node] = pieces
            pieces += 1
        else:
            piece[node] = NONE if parent[node] == NONE else piece[parent[node]]
    return piece


def split_by_halves(forest: Forest, pieces: int, *, drop_lightest: bool) -> Ids:
    """Each node's piece (-1 for none), from making the most even halving until there are enough.

    With `drop_lightest`, halving goes on for as long as both halves outweigh the lightest piece,
    which then makes way.
    """
    members: dict[int, Ids] = {}
    by_weight: list[tuple[float, int]] = []
    by_halves: list[tuple[float, int, int, int]] = []
    numbers, scratch = count(), np.empty((len(forest.parent), 3))

    def add(nodes: Ids) -> None:
        number = next(numbers)
        members[number] = nodes
        weight, lighter_half, start, end = _best_halves(*forest, nodes, scratch)
        heapq.heappush(by_weight, (weight, -number))
        heapq.heappush(by_halves, (-lighter_half, number, start, end))

    for tree in np.split(np.arange(len(forest.parent), dtype=np.int32), forest.bounds()[1:-1]):
        add(tree)
    while len(members) < pieces or drop_lightest:
        minus_half, number, start, end = heapq.heappop(by_halves)
        if number not in members:
            continue
        if len(members) == pieces:
            while -by_weight[0][1] not in members:
                heapq.heappop(by_weight)
            if -minus_half <= by_weight[0][0]:
                break
            del members[-heapq.heappop(by_weight)[1]]
        nodes = members.pop(number)
        add(nodes[start:end].copy())
        add(np.concatenate([nodes[:start], nodes[end:]]))
    piece = np.full(len(forest.parent), NONE, np.int32)
    for number, nodes in enumerate(members.values()):
        piece[nodes] = number
    return piece


@numba.njit(cache=True, nogil=True)
def _best_halves(
    parent: Ids, gains: Floats, in_logs: bool, nodes: Ids, scratch: Floats
) -> tuple[float, float, int, int]:
    """A piece's weight, the best lighter half, and the slice of `nodes` to cut off for it."""
    # The other half is summed from both sides, as logarithms cannot be subtracted safely.
    before = after = -math.inf if in_logs else 0.0
    for place in range(len(nodes)):
        node = nodes[place]
        scratch[node, 0], scratch[node, 1], scratch[node, 2] = gains[node], before, 1
        before = _add(before, gains[node], in_logs)
    beyond = np.empty(len(nodes) + 1)
    beyond[-1], best, start, end = after, -math.inf, 0, 0
    for place in range(len(nodes) - 1, 0, -1):
        node = nodes[place]
        beyond[place] = after = _add(after, gains[node], in_logs)
        below, stop = scratch[node, 0], place + int(scratch[node, 2])
        if below > best:
            lighter = min(below, _add(scratch[node, 1], beyond[stop], in_logs))
            if lighter > best:
                best, start, end = lighter, place, stop
        scratch[parent[node], 0] = _add(scratch[parent[node], 0], below, in_logs)
        scratch[parent[node], 2] += scratch[node, 2]
    return before, best, start, end
