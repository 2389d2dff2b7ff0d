"""A map of an event's tags: the commonest in the middle, and around it the others."""

from dataclasses import dataclass
from math import cos, pi, sin

import polars as pl

from tagtide.report.canvas import Canvas, Figure
from tagtide.report.facts import Row

MAP_TAGS = 9
_MOST_LINKS = 14


@dataclass(frozen=True)
class TagMap:
    figure: Figure
    nodes: list[Row]
    """`tag`, `posts`, and a place from 0 to 1 in `x` and `y`."""


def tag_map(canvas: Canvas, pairs: pl.DataFrame) -> TagMap | None:
    """`pairs` counts the `posts` that hold `tag` and `other`, most first; a tag pairs with itself.

    One tag alone makes no map.
    """
    shared = {(tag, other): n for tag, other, n in pairs.select("tag", "other", "posts").rows()}
    sizes = {tag: posts for (tag, other), posts in shared.items() if tag == other}
    if len(sizes) < 2:
        return None
    places = _places(list(sizes), shared)
    links = [(pair, posts) for pair, posts in shared.items() if pair[0] < pair[1]][:_MOST_LINKS]
    marks: list[Row] = [
        {"layer": "link", **places[tag], "weight": posts / links[0][1]}
        | {"x2": places[other]["x"], "y2": places[other]["y"]}
        for (tag, other), posts in links
    ]
    nodes: list[Row] = [
        {"tag": tag, "posts": posts, "weight": posts / max(sizes.values()), **places[tag]}
        for tag, posts in sizes.items()
    ]
    marks += [{"layer": "node", **places[node["tag"]], "weight": node["weight"]} for node in nodes]
    return TagMap(canvas.add("map", marks), nodes)


def _places(tags: list[str], shared: dict[tuple[str, str], int]) -> dict[str, dict[str, float]]:
    """Each tag on the ring is followed by the one that it shares most posts with."""
    hub, *left = tags
    ring = [left.pop(0)]
    while left:
        ring.append(max(left, key=lambda tag: shared.get((ring[-1], tag), 0)))
        left.remove(ring[-1])
    if len(ring) == 1:
        return {hub: {"x": 0.3, "y": 0.45}, ring[0]: {"x": 0.7, "y": 0.45}}
    # Two tags opposite each other would hide their link behind the hub.
    turn = 2 * pi / max(len(ring), 3)
    return {hub: {"x": 0.5, "y": 0.47}} | {
        tag: {"x": 0.5 + 0.35 * sin(turn * place), "y": 0.47 - 0.39 * cos(turn * place)}
        for place, tag in enumerate(ring)
    }
