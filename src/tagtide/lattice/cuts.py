"""Algorithm 2: cuts move down the lattice, and each owns a run-time sublattice."""

from dataclasses import dataclass

import numba
import numpy as np

from tagtide.lattice.arrays import NONE, Counts, Ids, bounds_of
from tagtide.lattice.build import Lattice

ROOT = 0


@dataclass
class _Cut:
    """A cut on the edge into `node`, with all the nodes `below` it, whoever owns them.

    `children[i]` adds `tags[i]` to the node, and a move there would keep `posts[i]` posts. The
    node's own tags are counted in one more place, which nothing reads.
    """

    node: int
    below: Ids
    children: Ids
    tags: Ids
    posts: Counts
    best: int = NONE


def move_cuts(lattice: Lattice, parts: int) -> Ids:
    """Each node's cut once no move helps. Cut 0 stays above the root; a few may never leave it."""
    cuts = _Cuts(lattice, parts)
    since_last_gain: list[tuple[Ids, int]] = []
    lightest = 0
    while cuts.offer[mover := int(cuts.offer.argmax())] >= max(lightest, 1):
        since_last_gain.append((cuts.move(mover), mover))
        before, lightest = lightest, cuts.size[cuts.size.argmin()]
        if not before or lightest > before:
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
        self.cuts = [_Cut(NONE, nodes, tags, tags, np.zeros(len(tags) + 1, np.int64))]
        self.slot = tags.copy()
        self._count(ROOT, nodes, 1)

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
        if mover == ROOT:
            # The cut on top of the waiting pile goes down, and the next holds what it leaves.
            mover, heir = len(self.cuts), ROOT
            kept = _hand_over(new.below, self.owner, ROOT, mover)
            released = kept[:0]
            self.cuts.append(new)
            self._count(ROOT, kept, -1)
        else:
            del self.cut_at[old.node]
            heir = self._lowest_cut_above(old.node)
            kept = _hand_over(new.below, self.owner, mover, NONE)
            released = _hand_over(old.below, self.owner, mover, heir)
            self.cuts[mover], self.size[mover], self.owner[kept] = new, 0, mover
            self._count(heir, released, 1)
        self.cut_at[new.node] = mover
        self._count(mover, kept, 1)
        self._find_best_move(mover)
        self._find_best_move(heir)
        return released

    def _cut_below(self, cut: _Cut) -> _Cut:
        tag, lattice = int(cut.tags[cut.best]), self.lattice
        below = self.nodes_by_tag[self.bounds_by_tag[tag] : self.bounds_by_tag[tag + 1]]
        if cut.node != NONE:
            few, many = sorted((below, cut.below), key=len)
            below = few[many.take(many.searchsorted(few), mode="clip") == few]
        tags = _added_tags(below, lattice.prefix, lattice.last_tag)
        children, posts = below[1 : len(tags) + 1], np.zeros(len(tags) + 1, np.int64)
        return _Cut(int(below[0]), below, children, tags, posts)

    def _count(self, number: int, nodes: Ids, sign: int) -> None:
        """Update a cut's counts by the nodes that it gained, or with a sign of -1, lost."""
        cut, lattice, slot = self.cuts[number], self.lattice, self.cuts[ROOT].tags
        if number != ROOT:
            slot = self.slot
            _assign_slots(cut.node, cut.tags, lattice.prefix, lattice.last_tag, slot)
        self.size[number] += _tally(
            nodes, lattice.sizes, sign, lattice.prefix, lattice.last_tag, slot, cut.posts
        )

    def _find_best_move(self, number: int) -> None:
        cut, most, ceiling = self.cuts[number], int(self.size[number]), self.root_ceiling[:0]
        if number == ROOT:
            most, ceiling = (most - 1) * (len(self.cuts) < self.parts), self.root_ceiling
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
def _hand_over(nodes: Ids, owner: Ids, giver: int, taker: int) -> Ids:
    """Give the taker those of the nodes that the giver owns, and return them."""
    given, count = np.empty(len(nodes), np.int32), 0
    for node in nodes:
        if owner[node] == giver:
            owner[node], given[count] = taker, node
            count += 1
    return given[:count]


@numba.njit(cache=True, nogil=True)
def _added_tags(below: Ids, prefix: Ids, last_tag: Ids) -> Ids:
    """The tag that each child adds to `below[0]`. Its children come next, by the nodes' order."""
    added, own_length, own_sum = np.empty(len(below), np.int32), 0, 0
    for place, node in enumerate(below):
        length = total = 0
        while node != NONE:
            length, total, node = length + 1, total + last_tag[node], prefix[node]
        if not place:
            own_length, own_sum = length, total
        elif length > own_length + 1:
            return added[1:place]
        added[place] = total - own_sum
    return added[1:]


@numba.njit(cache=True, nogil=True)
def _assign_slots(node: int, tags: Ids, prefix: Ids, last_tag: Ids, slot: Ids) -> None:
    """Point each tag that occurs below a cut at its place in the cut's `posts`."""
    for place, tag in enumerate(tags):
        slot[tag] = place
    while node != NONE:
        slot[last_tag[node]], node = len(tags), prefix[node]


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
    """The cut's own child that keeps the most posts, up to `most`, and how many it keeps.

    `ceiling`, unless empty, bounds the posts of each child and of all before it.
    """
    best, kept = NONE, 0
    for child in range(len(children) - 1, -1, -1):
        if most <= kept or (len(ceiling) and ceiling[child] <= kept):
            break
        if kept < posts[child] <= most and owner[children[child]] == cut:
            best, kept = child, posts[child]
    return best, kept
