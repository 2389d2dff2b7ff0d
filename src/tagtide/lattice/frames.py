"""The lattice as Polars frames, for people and for the store."""

import numpy as np
import polars as pl

from tagtide.lattice.arrays import NONE, Ids
from tagtide.lattice.build import Lattice, children_of_edges


def tags_of_nodes(lattice: Lattice, nodes: Ids) -> pl.Series:
    """Each node's tags as a list, commonest first."""
    lengths = np.maximum(lattice.bounds[nodes + 1] - lattice.bounds[nodes], 1)
    blocks = [pl.Series("tags", [], pl.List(pl.String))]
    for length in np.flatnonzero(np.bincount(lengths)):
        level = nodes[lengths == length]
        tags = np.empty((len(level), length), np.int32)
        for place in range(length):
            tags[:, place], level = lattice.last_tag[level], lattice.prefix[level]
        blocks.append(lattice.spellings.gather(tags.ravel()).reshape(tags.shape).arr.to_list())
    by_length = pl.concat(blocks)
    if (lengths[1:] >= lengths[:-1]).all():
        return by_length
    return by_length.gather(np.argsort(np.argsort(lengths, kind="stable")))


def tagsets_frame(lattice: Lattice) -> pl.DataFrame:
    """One row for each tagset that posts carry: `tagset`, `node`, `tags`, `size`."""
    nodes = lattice.node_of_tagset
    return pl.DataFrame(
        {
            "tagset": np.arange(len(nodes), dtype=np.int32),
            "node": nodes,
            "tags": tags_of_nodes(lattice, nodes),
            "size": lattice.sizes[nodes],
        }
    )


def nodes_frame(lattice: Lattice) -> pl.DataFrame:
    """One row for each node: `node`, `tags`, `size`."""
    nodes = np.arange(lattice.nodes, dtype=np.int32)
    return pl.DataFrame(
        {"node": nodes, "tags": tags_of_nodes(lattice, nodes), "size": lattice.sizes}
    )


def edges_frame(lattice: Lattice) -> pl.DataFrame:
    """One row for each edge: `parent`, and `child`, the node with one more tag."""
    return pl.DataFrame({"parent": lattice.parents, "child": children_of_edges(lattice)})


def nodes_of_posts(lattice: Lattice, tagset_of_post: Ids) -> Ids:
    """Each post's node, from `Tagsets.of_post`, or -1 for a post with no tag."""
    return np.append(lattice.node_of_tagset, np.int32(NONE))[tagset_of_post]
