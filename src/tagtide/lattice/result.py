"""The one result of every method: parts that are ranked and labelled as in section 5.2."""

from collections.abc import Mapping
from typing import NamedTuple

import numba
import numpy as np
import polars as pl

from tagtide.lattice.arrays import NONE, Counts, Floats, Ids
from tagtide.lattice.build import Lattice
from tagtide.lattice.frames import tags_of_nodes

REST_LABEL = "(the rest)"


class Partitioning(NamedTuple):
    """`part_of_node[node]` is a row of `parts`, or -1 for a node outside the top parts.

    `parts` has `part` (its row), `rank` (from 1), `label`, `tags` (its commonest tagset), `size`
    (posts), `nodes`, `weight` and `is_rest`. The rest, if any, is the last row and has no rank.
    `settings` holds the values used, defaults too, and `notes` what a user should be told.
    """

    method: str
    part_of_node: Ids
    parts: pl.DataFrame
    settings: Mapping[str, float]
    notes: tuple[str, ...] = ()

    @property
    def partitions(self) -> pl.DataFrame:
        """The ranked parts, without the rest."""
        return self.parts.filter(~pl.col("is_rest"))

    def part_of_posts(self, node_of_post: Ids) -> pl.Series:
        """Each post's row of `parts`, or null if it is in none or in the rest."""
        part = pl.Series("part", np.append(self.part_of_node, np.int32(NONE))[node_of_post])
        return part.set(~part.is_between(0, self.partitions.height - 1), None)


class Totals(NamedTuple):
    """For each group of nodes: its posts, its nodes, and its node with the most posts."""

    size: Counts
    nodes: Counts
    label_node: Counts


def totals_of(sizes: Counts, group: Ids, groups: int) -> Totals:
    table = np.zeros((groups, 4), np.int64)
    _add_up(sizes, group, table)
    return Totals(table[:, 0], table[:, 1], table[:, 2])


@numba.njit(cache=True, nogil=True)
def _add_up(sizes: Counts, group: Ids, table: Counts) -> None:
    for node in range(len(group)):
        row, size = group[node], sizes[node]
        table[row, 0] += size
        table[row, 1] += 1
        if size >= table[row, 3]:
            table[row, 2], table[row, 3] = node, size + 1


def rank_parts(
    lattice: Lattice,
    totals: Totals,
    weights: Floats,
    *,
    by_size: bool = False,
    rest: int = NONE,
) -> tuple[Ids, pl.DataFrame]:
    """Each group's row in the frame of parts, and that frame. Group `rest` goes last."""
    is_rest = np.arange(len(weights)) == rest
    order = np.lexsort((-totals.label_node, -totals.size, -weights * (not by_size), is_rest))
    row_of_group = np.empty(len(order), np.int32)
    row_of_group[order] = np.arange(len(order))
    ranked = ~pl.col("is_rest")
    parts = pl.DataFrame(
        {
            "part": np.arange(len(order), dtype=np.int32),
            "tags": tags_of_nodes(lattice, totals.label_node[order].astype(np.int32)),
            "size": totals.size[order],
            "nodes": totals.nodes[order],
            "weight": weights[order],
            "is_rest": is_rest[order],
        }
    ).select(
        "part",
        pl.when(ranked).then(pl.col("part") + 1).alias("rank"),
        pl.when(ranked)
        .then("#" + pl.col("tags").list.join(" #"))
        .otherwise(pl.lit(REST_LABEL))
        .alias("label"),
        pl.when(ranked).then("tags").otherwise(pl.col("tags").list.head(0)),
        "size",
        "nodes",
        "weight",
        "is_rest",
    )
    return row_of_group, parts
