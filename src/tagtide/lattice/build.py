"""The lattice: a node for every subset of every tagset, an edge where two differ by one tag."""

from typing import NamedTuple

import numba
import numpy as np
import polars as pl

from tagtide.lattice.arrays import NONE, Counts, Ids, bounds_of
from tagtide.lattice.tagsets import Tagsets

_LOW_HALF = 2**32 - 1


class Lattice(NamedTuple):
    """Nodes are numbered by their number of tags and then by the tags, so node `t` is tag `t`.

    A node is its `prefix` node (-1 for a single tag) plus `last_tag`, its commonest.
    `sizes[node]` posts carry exactly its tags. Its subsets one tag shorter are
    `parents[bounds[node]:bounds[node + 1]]`, the prefix first: each edge is listed once.
    """

    spellings: pl.Series
    sizes: Counts
    prefix: Ids
    last_tag: Ids
    bounds: Counts
    parents: Ids
    node_of_tagset: Ids
    posts: int

    @property
    def nodes(self) -> int:
        return len(self.sizes)

    @property
    def edges(self) -> int:
        return len(self.parents)


def build_lattice(tagsets: Tagsets) -> Lattice:
    """Build the lattice of section 2, level by level, in time linear in the tagsets' subsets."""
    # A use is one tag of one tagset. Uses are numbered in order of tag, so that sorting the
    # integers `node << 32 | use` lines up the next level's nodes in their final order.
    tag_count = len(tagsets.spellings)
    uses_of_tag = bounds_of(np.bincount(tagsets.tags, minlength=tag_count))
    uses = _link_uses(tagsets.bounds, tagsets.tags, uses_of_tag)
    reached = uses[:, 0].astype(np.int64) << 32 | np.arange(len(uses))
    prefixes = [np.full(tag_count, NONE, np.int32)]
    last_tags = [np.arange(tag_count, dtype=np.int32)]
    lengths, node_count = np.bincount(np.diff(tagsets.bounds)), tag_count
    subsets = lengths * np.arange(len(lengths))
    for level in range(2, len(lengths)):
        subsets = subsets * (np.arange(len(lengths)) - level + 1) // level
        reached = _extend(reached, uses, subsets.sum())
        reached.sort()
        prefix, last_tag = _number_nodes(reached, uses, node_count)
        prefixes.append(prefix)
        last_tags.append(last_tag)
        node_count += len(prefix)

    prefix, last_tag = np.concatenate(prefixes), np.concatenate(last_tags)
    parents_per_node = np.arange(1, len(prefixes) + 1, dtype=np.int8)
    parents_per_node[0] = 0
    bounds = bounds_of(np.repeat(parents_per_node, [len(level) for level in prefixes]))
    extensions = tag_count + bounds_of(np.bincount(prefix[tag_count:], minlength=node_count))
    parents = _find_parents(prefix, last_tag, bounds, extensions)
    node_of_tagset = _find_tagsets(tagsets.bounds, tagsets.tags, last_tag, extensions)
    sizes = np.zeros(node_count, np.int64)
    sizes[node_of_tagset] = tagsets.sizes
    posts = int(tagsets.sizes.sum())
    return Lattice(
        tagsets.spellings, sizes, prefix, last_tag, bounds, parents, node_of_tagset, posts
    )


def children_of_edges(lattice: Lattice) -> Ids:
    """The lower end of each edge in `lattice.parents`."""
    return np.repeat(np.arange(lattice.nodes, dtype=np.int32), np.diff(lattice.bounds))


def edges_among(lattice: Lattice, nodes: Ids) -> tuple[Ids, Ids]:
    """The edges with both ends in these ascending nodes: child and parent, as places in them."""
    starts = lattice.bounds[nodes]
    counts = lattice.bounds[nodes + 1] - starts
    child = np.repeat(np.arange(len(nodes), dtype=np.int32), counts)
    edges = np.arange(len(child)) + (starts - bounds_of(counts)[:-1])[child]
    place = np.zeros(lattice.nodes, np.int32)
    place[nodes] = np.arange(1, len(nodes) + 1)
    parent = place[lattice.parents[edges]] - 1
    return child[parent != NONE], parent[parent != NONE]


@numba.njit(cache=True, nogil=True)
def _link_uses(bounds: Counts, tags: Ids, next_use: Counts) -> Ids:
    """A row for each use: its tag, and the use that follows it in its tagset."""
    uses = np.empty((len(tags), 2), np.int32)
    for tagset in range(len(bounds) - 1):
        following = NONE
        for place in range(bounds[tagset + 1] - 1, bounds[tagset] - 1, -1):
            tag = tags[place]
            uses[next_use[tag], 0] = tag
            uses[next_use[tag], 1] = following
            following = next_use[tag]
            next_use[tag] += 1
    return uses


@numba.njit(cache=True, nogil=True)
def _extend(reached: Counts, uses: Ids, total: int) -> Counts:
    """Pair each node with every later use in the tagsets that reached it."""
    extended = np.empty(total, np.int64)
    count = 0
    for entry in reached:
        use = uses[entry & _LOW_HALF, 1]
        while use != NONE:
            extended[count] = entry & ~_LOW_HALF | use
            count += 1
            use = uses[use, 1]
    return extended


@numba.njit(cache=True, nogil=True)
def _number_nodes(reached: Counts, uses: Ids, first_node: int) -> tuple[Ids, Ids]:
    """Make a node of each distinct prefix and tag, and put it in the prefix's place."""
    prefix, last_tag = np.empty(len(reached), np.int32), np.empty(len(reached), np.int32)
    for place in range(len(reached)):
        last_tag[place] = uses[reached[place] & _LOW_HALF, 0]
    count, previous = 0, NONE
    for place in range(len(reached)):
        entry, tag = reached[place], last_tag[place]
        key = entry & ~_LOW_HALF | tag
        count += key != previous
        prefix[count - 1], last_tag[count - 1], previous = entry >> 32, tag, key
        reached[place] = (first_node + count - 1) << 32 | entry & _LOW_HALF
    return prefix[:count], last_tag[:count]


@numba.njit(cache=True, nogil=True)
def _with_tag(node: int, tag: int, last_tag: Ids, extensions: Counts) -> int:
    """The node that adds a commoner tag to this one, by bisecting the nodes it is a prefix of."""
    found, span = extensions[node], extensions[node + 1] - extensions[node]
    while span > 1:
        half = span >> 1
        found += half * (last_tag[found + half] <= tag)
        span -= half
    return int(found)


@numba.njit(cache=True, nogil=True)
def _find_parents(prefix: Ids, last_tag: Ids, bounds: Counts, extensions: Counts) -> Ids:
    """A node's parents are its prefix, and each parent of the prefix with the last tag added."""
    parents = np.empty(bounds[-1], np.int32)
    for node in range(len(prefix)):
        shorter, tag, first = prefix[node], last_tag[node], bounds[node]
        if shorter == NONE:
            continue
        parents[first], parents[first + 1] = shorter, tag
        for place in range(bounds[shorter], bounds[shorter + 1]):
            first += 1
            parents[first] = _with_tag(parents[place], tag, last_tag, extensions)
    return parents


@numba.njit(cache=True, nogil=True)
def _find_tagsets(bounds: Counts, tags: Ids, last_tag: Ids, extensions: Counts) -> Ids:
    nodes = np.empty(len(bounds) - 1, np.int32)
    for tagset in range(len(nodes)):
        nodes[tagset] = tags[bounds[tagset]]
        for place in range(bounds[tagset] + 1, bounds[tagset + 1]):
            nodes[tagset] = _with_tag(nodes[tagset], tags[place], last_tag, extensions)
    return nodes
