"""The graph of tags that appear together, with each tag's event, for Gephi."""

import re
from colorsys import hsv_to_rgb
from math import sqrt
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import polars as pl

_NAMESPACE = "http://www.gexf.net/1.2draft"
_ATTRIBUTES = {"posts": "integer", "event": "string", "story": "string"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_GOLDEN_TURN = 0.618


def tag_graph(posts: pl.LazyFrame, max_tags: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The commonest tags, and the posts that each pair shares.

    A tag's `story` is the one that holds most of its posts, of those in any, and its `event`
    is that story's commonest label.
    """
    uses = posts.select("story", event="event_label", tag="tags").with_row_index("post")
    uses = uses.explode("tag").drop_nulls("tag")
    placed = (
        uses.drop_nulls("story")
        .group_by("tag", "story")
        .len()
        .sort("len", "story", descending=[True, False])
        .unique("tag", keep="first")
    )
    labels = posts.group_by("story").agg(event=pl.col("event_label").mode().min())
    nodes = (
        uses.group_by("tag")
        .agg(posts=pl.len())
        .join(placed.select("tag", "story"), on="tag", how="left")
        .join(labels, on="story", how="left")
        .sort("posts", "tag", descending=[True, False])
        .head(max_tags)
        .with_row_index("node")
        .collect()
    )
    ends = uses.join(nodes.lazy(), on="tag").select("post", source="node")
    edges = (
        ends.join(ends.rename({"source": "target"}), on="post")
        .filter(pl.col("source") < pl.col("target"))
        .group_by("source", "target")
        .agg(weight=pl.len())
        .sort("source", "target")
    )
    return nodes, edges.collect()


def write_gexf(nodes: pl.DataFrame, edges: pl.DataFrame, path: Path) -> None:
    """Nodes are sized by their posts and coloured by their story."""
    root = Element("gexf", {"xmlns": _NAMESPACE, "xmlns:viz": f"{_NAMESPACE}/viz"}, version="1.2")
    graph = SubElement(root, "graph", defaultedgetype="undirected", mode="static")
    declared = SubElement(graph, "attributes", {"class": "node"})
    for name, kind in _ATTRIBUTES.items():
        SubElement(declared, "attribute", id=name, title=name, type=kind)
    stories = nodes["story"].drop_nulls().unique(maintain_order=True)
    colours = {s: hsv_to_rgb(n * _GOLDEN_TURN % 1, 0.65, 0.85) for n, s in enumerate(stories)}
    listed = SubElement(graph, "nodes")
    for row in nodes.iter_rows(named=True):
        node = _add(listed, "node", {"id": row["node"], "label": row["tag"]})
        values = SubElement(node, "attvalues")
        for name in _ATTRIBUTES:
            if row[name] is not None:
                _add(values, "attvalue", {"for": name, "value": row[name]})
        colour = colours.get(row["story"], (0.7, 0.7, 0.7))
        _add(node, "viz:color", {c: round(255 * v) for c, v in zip("rgb", colour, strict=True)})
        _add(node, "viz:size", {"value": round(3 + 37 * sqrt(row["posts"] / nodes["posts"][0]), 1)})
    listed = SubElement(graph, "edges")
    for row in edges.with_row_index("id").iter_rows(named=True):
        _add(listed, "edge", row)
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _add(parent: Element, tag: str, values: dict[str, Any]) -> Element:
    return SubElement(
        parent, tag, {k: _NOT_IN_XML.sub("\ufffd", str(v)) for k, v in values.items()}
    )
