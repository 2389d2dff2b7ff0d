"""Small lattices for tests, and a view of one as plain sets."""

import random
from collections import Counter

import numpy as np
import polars as pl

from tagtide.lattice import build_lattice, count_tagsets, edges_frame, nodes_frame


def posts_of(counts):
    """`{"ab": 3}` is three posts tagged a and b."""
    rows = [list(tags) for tags, size in counts.items() for _ in range(size)]
    return pl.DataFrame({"tags": rows}, schema={"tags": pl.List(pl.String)})


def lattice_of(counts):
    return build_lattice(count_tagsets(posts_of(counts), stem=False))


def random_counts(seed, tags=6, tagsets=8, longest=3):
    rng, counts = random.Random(seed), Counter()
    for _ in range(rng.randint(1, tagsets)):
        chosen = rng.sample("abcdefghijklmnopqrstuvwxyz"[:tags], rng.randint(1, longest))
        counts["".join(sorted(chosen))] += rng.choice([1, 1, 2, 3, 5, 8, 13, 30])
        for tag in chosen:
            if rng.random() < 0.5:
                counts[tag] += rng.randint(1, 12)
    return counts


def tiny_lattices(count, most_nodes=8):
    """Lattices small enough to try every partitioning of."""
    found, seed = [], 0
    while len(found) < count:
        lattice = lattice_of(
            random_counts(seed := seed + 1, tags=4, tagsets=4, longest=2 + seed % 2)
        )
        if 4 <= lattice.nodes <= most_nodes:
            found.append(lattice)
    return found


class Graph:
    """Node numbers with their tags, sizes and neighbours."""

    def __init__(self, lattice):
        self.tags = [frozenset(tags) for tags in nodes_frame(lattice)["tags"]]
        self.sizes = lattice.sizes.tolist()
        self.nodes = set(range(lattice.nodes))
        self.edges = edges_frame(lattice).rows()
        self.near = {node: set() for node in self.nodes}
        for parent, child in self.edges:
            self.near[parent].add(child)
            self.near[child].add(parent)

    def size(self, nodes):
        return sum(self.sizes[node] for node in nodes)

    def pieces(self, nodes):
        """The connected components of these nodes."""
        left, found = set(nodes), []
        while left:
            piece = fringe = {min(left)}
            while fringe := {n for node in fringe for n in self.near[node] & left} - piece:
                piece = piece | fringe
            found.append(piece)
            left -= piece
        return found


def members(found, *, rest=False):
    """The nodes of each partition in order of rank, and of the rest too if asked."""
    rows = found.parts if rest else found.partitions
    return [set(np.flatnonzero(found.part_of_node == part).tolist()) for part in rows["part"]]
