"""A map of an event's tags: the commonest in the middle, and around it the others."""

from dataclasses import dataclass
from math import cos, pi, sin

import polars as pl

from tagtide.report.canvas import Canvas, Figure
from tagtide.report.facts import Row

MAP_TAGS = 9
_MOST_LINKS = 12


@dataclass(frozen=True)
class TagMap:
    figure: Figure
    nodes: list[Row]
    """`tag`, `posts`, and a place from 0 to 1 in `x` and `y`."""


def tag_map(canvas: Canvas, pairs: pl.DataFrame) -> TagMap | None:
    """`pairs` counts the `posts` that hold `tag` and `other`, most first; a tag pairs with itself.

    Tags that share no post with another are left out, and without any there is no map.
    """
    shared = {(tag, other): n for tag, other, n in pairs.select("tag", "other", "posts").rows()}
    links = [(pair, posts) for pair, posts in shared.items() if pair[0] < pair[1]]
    if not links:
        return None
    strongest = {tag: pair for pair, _ in reversed(links) for tag in pair}
    links = [
        link for n, link in enumerate(links) if n < _MOST_LINKS or link[0] in strongest.values()
    ]
    sizes = {tag: n for (tag, other), n in shared.items() if tag == other and tag in strongest}
    places = _places(list(sizes), shared)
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
        return {hub: {"x": 0.28, "y": 0.45}, ring[0]: {"x": 0.72, "y": 0.45}}
    # Two tags opposite each other would hide their link behind the hub.
    angles = [2 * pi * place / len(ring) for place in range(len(ring))] if ring[2:] else [2.2, -2.2]
    points = {hub: (0.0, 0.0)} | {
        tag: (sin(angle), -cos(angle)) for tag, angle in zip(ring, angles, strict=True)
    }
    top, *_, bottom = sorted(y for _, y in points.values())
    return {
        tag: {"x": 0.5 + 0.34 * x, "y": 0.09 + 0.75 * (y - top) / (bottom - top)}
        for tag, (x, y) in points.items()
    }
