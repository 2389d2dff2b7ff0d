"""Eftekhar and Koudas's lattice of tagsets, and the methods that partition and rank it.

tagsets = count_tagsets(posts)
lattice = build_lattice(tagsets)
partition(lattice, "mst", top=20).parts
"""

from tagtide.lattice.amsp import amsp
from tagtide.lattice.build import Lattice, build_lattice, children_of_edges
from tagtide.lattice.frames import (
    edges_frame,
    nodes_frame,
    nodes_of_posts,
    tags_of_nodes,
    tagsets_frame,
)
from tagtide.lattice.methods import METHODS, SETTINGS, partition, sweep
from tagtide.lattice.mmp import mmp
from tagtide.lattice.result import Partitioning
from tagtide.lattice.stems import STOP_TAGS
from tagtide.lattice.tagsets import MAX_TAGS, Shortened, Tagsets, count_tagsets
from tagtide.lattice.top import amwt, hmwt, mft, mst
from tagtide.lattice.weights import ExpWeight, LogWeight, PowerWeight, Weight

__all__ = [
    "MAX_TAGS",
    "METHODS",
    "SETTINGS",
    "STOP_TAGS",
    "ExpWeight",
    "Lattice",
    "LogWeight",
    "Partitioning",
    "PowerWeight",
    "Shortened",
    "Tagsets",
    "Weight",
    "amsp",
    "amwt",
    "build_lattice",
    "children_of_edges",
    "count_tagsets",
    "edges_frame",
    "hmwt",
    "mft",
    "mmp",
    "mst",
    "nodes_frame",
    "nodes_of_posts",
    "partition",
    "sweep",
    "tags_of_nodes",
    "tagsets_frame",
]
