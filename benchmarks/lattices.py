"""The real posts and the settings that the lattice benchmarks share."""

import numpy as np
import polars as pl
from scipy import sparse

from benchmarks.harness import DATA
from tagtide.lattice import Lattice, Partitioning, Tagsets, children_of_edges, partition
from tagtide.text import hashtags

REAL = (
    "tags_askubuntu",
    "tags_instagram",
    "stream_ira_2016",
    "stream_congress_2021",
    "stream_twitter_sample_2011",
)
PAPER_METHODS = ("amsp", "mmp", "mst", "amwt", "hmwt")


def real_posts(name: str) -> pl.DataFrame:
    """A file's tagged posts, oldest first."""
    posts = pl.read_parquet(DATA / f"{name}.parquet")
    if "tags" not in posts.columns:
        posts = posts.with_columns(tags=hashtags(pl.col("text")))
    return posts.filter(pl.col("tags").list.len() > 0)


def run(lattice: Lattice, method: str, count: int = 100, alpha: float = 0.25) -> Partitioning:
    """A method with `count` as its c, q or k. The defaults are the paper's Table 1."""
    name = {"amsp": "min_size", "mmp": "parts"}.get(method, "top")
    return partition(lattice, method, alpha=alpha, **{name: count})


def adjacency(lattice: Lattice) -> sparse.csr_array:
    """The lattice as a symmetric matrix, for other libraries."""
    ends = (children_of_edges(lattice), lattice.parents)
    upward = sparse.csr_array((np.ones(lattice.edges, np.int8), ends), shape=(lattice.nodes,) * 2)
    return upward + upward.T


def tag_matrix(tagsets: Tagsets) -> sparse.csr_array:
    """A row for each tagset, with a 1 for each of its tags."""
    return sparse.csr_array(
        (np.ones(len(tagsets.tags)), tagsets.tags, tagsets.bounds.astype(np.int32))
    )
