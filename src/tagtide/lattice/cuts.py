"""Algorithm 2: cuts move down the lattice, and each owns a run-time sublattice."""

from dataclasses import dataclass

import numba
import numpy as np

from tagtide.lattice.arrays import NONE, Counts, Ids, bounds_of
from tagtide.lattice.build import Lattice, tags_at_level

ROOT = 0


@dataclass
class _Cut:
    """A cut on the edge into `node`, with all the nodes `below` it, whoever owns them.

    `children[i]` adds `tags[i]` to the node, and a move there would keep `posts[i]` posts.
    """

    node: int
    own_tags: Ids
    below: Ids
    children: Ids
    tags: Ids
    posts: Counts
    best: int = NONE


def move_cuts(lattice: Lattice, parts: int) -> Ids:
    """Each node's cut once no move helps. Cut 0 stays above the root; a few may never leave it."""
    cuts = _Cuts(lattice, parts)
    since_last_gain: list[tuple[Ids, int]] = []
    while True:
        lightest, mover = cuts.size.min(), int(cuts.offer.argmax())
        if cuts.offer[mover] < max(lightest, 1):
            break
        since_last_gain.append((cuts.move(mover), mover))
        if not lightest or cuts.size.min() > lightest:
            since_last_gain.clear()
    # A tie lets a cut drop a large node into the rest. Undo the moves that led to nothing.
    for released, mover in reversed(since_last_gain):
        cuts.owner[released] = mover
    return cuts.owner


class _Cuts:
    """The cuts, their run-time sublattices (`owner`), sizes, and best moves (`offer`)."""

    def __init__(self, lattice: Lattice, parts: int) -> None:
        self.lattice, self.parts = lattice, parts
        self.owner = np.zeros(lattice.nodes, np.int32)
        self.size, self.offer = np.zeros(parts, np.int64), np.zeros(parts, np.int64)
        self.cut_at: dict[int, int] = {}
        tags = np.arange(len(lattice.spellings), dtype=np.int32)
        nodes = np.arange(lattice.nodes, dtype=np.int32)
        self.cuts = [_Cut(NONE, tags[:0], nodes, tags, tags, np.zeros(len(tags) + 1, np.int64))]
        self.slot = tags.copy()
        self._receive(ROOT, nodes, 1)

        uses = np.zeros(len(tags), np.int64)
        _tally(nodes, np.ones_like(lattice.sizes), 1, lattice.prefix, lattice.last_tag, tags, uses)
        self.bounds_by_tag = bounds_of(uses)
        self.nodes_by_tag = _index_tags(lattice.prefix, lattice.last_tag, self.bounds_by_tag.copy())
        # No move from the root keeps more than all of a tag's posts, which bounds the search.
        self.root_ceiling = np.maximum.accumulate(self.cuts[ROOT].posts[:-1])
        self._find_best_move(ROOT)

    def move(self, mover: int) -> Ids:
        """Make this cut's best move, and return the nodes that it gave up."""
        old = self.cuts[mover]
        new = self._cut_below(old)
        kept: Ids = new.below[self.owner[new.below] == mover]
        if mover == ROOT:
            # The cut on top of the waiting pile goes down, and the next holds what it leaves.
            mover, heir, released = len(self.cuts), ROOT, kept[:0]
            self.cuts.append(new)
            self._receive(ROOT, kept, -1)
        else:
            del self.cut_at[old.node]
            heir = self._lowest_cut_above(old.node)
            self.owner[kept] = NONE
            released = old.below[self.owner[old.below] == mover]
            self.cuts[mover], self.size[mover] = new, 0
            self._receive(heir, released, 1)
        self.cut_at[new.node] = mover
        self._receive(mover, kept, 1)
        self._find_best_move(mover)
        self._find_best_move(heir)
        return released

    def _cut_below(self, cut: _Cut) -> _Cut:
        tag, level = cut.tags[cut.best], len(cut.own_tags) + 1
        below = self.nodes_by_tag[self.bounds_by_tag[tag] : self.bounds_by_tag[tag + 1]]
        if cut.node != NONE:
            few, many = sorted((below, cut.below), key=len)
            below = few[many.take(many.searchsorted(few), mode="clip") == few]
        bounds = self.lattice.bounds
        children = below[bounds[below + 1] - bounds[below] == level + 1]
        own_tags = np.append(cut.own_tags, tag)
        tags = tags_at_level(self.lattice, children, level + 1).sum(axis=1) - own_tags.sum()
        posts = np.zeros(len(tags) + 1, np.int64)
        return _Cut(int(below[0]), own_tags, below, children, tags.astype(np.int32), posts)

    def _receive(self, number: int, nodes: Ids, sign: int) -> None:
        """Give nodes to a cut, or take them away, and update its counts by those nodes alone."""
        cut, lattice, slot = self.cuts[number], self.lattice, self.cuts[ROOT].tags
        if number != ROOT:
            slot = self.slot
            slot[cut.tags], slot[cut.own_tags] = np.arange(len(cut.tags)), len(cut.tags)
        self.owner[nodes] = number
        self.size[number] += _tally(
            nodes, lattice.sizes, sign, lattice.prefix, lattice.last_tag, slot, cut.posts
        )

    def _find_best_move(self, number: int) -> None:
        cut, size = self.cuts[number], self.size[number]
        if number != ROOT:
            ceiling, most = np.maximum.accumulate(cut.posts[:-1]), size
        else:
            ceiling, most = self.root_ceiling, (size - 1) * (len(self.cuts) < self.parts)
        cut.best, self.offer[number] = _best_child(
            cut.children, cut.posts, ceiling, most, self.owner, number
        )

    def _lowest_cut_above(self, node: int) -> int:
        """Of the cuts on the longest subsets of this node, the lightest."""
        bounds, parents, level = self.lattice.bounds, self.lattice.parents, {node}
        while level := {int(up) for n in level for up in parents[bounds[n] : bounds[n + 1]]}:
            if found := [self.cut_at[above] for above in level if above in self.cut_at]:
                return min(found, key=lambda cut: (self.size[cut], cut))
        return ROOT


@numba.njit(cache=True, nogil=True)
def _tally(
    nodes: Ids, sizes: Counts, sign: int, prefix: Ids, last_tag: Ids, slot: Ids, posts: Counts
) -> int:
    """Add each node's signed size to the slots of its tags. Returns the sum of those sizes."""
    total = 0
    for node in nodes:
        size = sign * sizes[node]
        total += size
        while size and node != NONE:
            posts[slot[last_tag[node]]] += size
            node = prefix[node]
    return total


@numba.njit(cache=True, nogil=True)
def _index_tags(prefix: Ids, last_tag: Ids, next_place: Counts) -> Ids:
    """The nodes that hold each tag, in order, end to end."""
    nodes = np.empty(next_place[-1], np.int32)
    for node in range(len(prefix)):
        step = node
        while step != NONE:
            nodes[next_place[last_tag[step]]] = node
            next_place[last_tag[step]] += 1
            step = prefix[step]
    return nodes


@numba.njit(cache=True, nogil=True)
def _best_child(
    children: Ids, posts: Counts, ceiling: Counts, most: int, owner: Ids, cut: int
) -> tuple[int, int]:
    """The cut's own child that keeps the most posts, up to `most`, and how many it keeps."""
    best, kept = NONE, 0
    for child in range(len(children) - 1, -1, -1):
        if min(ceiling[child], most) <= kept:
            break
        if kept < posts[child] <= most and owner[children[child]] == cut:
            best, kept = child, posts[child]
    return best, kept
