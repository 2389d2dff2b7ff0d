"""Drawing a page's charts as SVG that stretches to any width while its text keeps its size."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from markupsafe import Markup

from tagtide.report.facts import Row

Kind = Literal["counts", "shares", "strip", "map"]
_SIZES: dict[Kind, tuple[int, int]] = {
    "counts": (1000, 200),
    "shares": (1000, 200),
    "strip": (1000, 100),
    "map": (400, 280),
}
_GEOMETRY = ("d", "transform", "x2", "y2")


@dataclass
class Figure:
    """Empty until its canvas is drawn."""

    marks: list[Row]
    svg: Markup = field(default_factory=Markup)
    labels: list[tuple[float, str]] = field(default_factory=list)
    """The vertical axis: places from 0 at the top to 1, and their texts."""


class Canvas:
    """Collects figures, to draw all those of one kind in a single call of Vega."""

    def __init__(self) -> None:
        self._figures: dict[Kind, list[Figure]] = defaultdict(list)

    def add(self, kind: Kind, marks: list[Row]) -> Figure:
        figure = Figure(marks)
        if marks:
            self._figures[kind].append(figure)
        return figure

    def draw(self) -> None:
        # Altair takes half a second to import, which only drawing should pay.
        from vl_convert import vegalite_to_svg

        from tagtide.report.charts import chart

        for kind, figures in self._figures.items():
            marks = [m | {"panel": n} for n, figure in enumerate(figures) for m in figure.marks]
            drawing = vegalite_to_svg(chart(kind, *_SIZES[kind]) | {"datasets": {"marks": marks}})
            [cells] = _groups(ElementTree.fromstring(drawing), "cell")
            for figure, cell in zip(figures, cells, strict=True):
                figure.svg, figure.labels = _plot(cell, kind), _labels(cell, _SIZES[kind][1])


def _groups(root: Element, wanted: str) -> Iterator[Element]:
    return (g for g in root.iterfind(".//{*}g[@class]") if wanted in g.attrib["class"].split())


def _plot(cell: Element, kind: Kind) -> Markup:
    """One facet's shapes without their colours, grouped under the names of their layers."""
    width, height = _SIZES[kind]
    svg = Element("svg", viewBox=f"0 0 {width} {height}", preserveAspectRatio="none")
    kept = (*_GEOMETRY, "stroke-width") if kind == "map" else _GEOMETRY
    layers = [("grid", grid) for grid in _groups(cell, "role-axis-grid")] + [
        (layer.attrib["class"].split()[-1].removesuffix("_marks"), layer)
        for layer in _groups(cell, "role-mark")
    ]
    for name, shapes in layers:
        if len(shapes):
            group = SubElement(svg, "g", {"class": name})
        for shape in shapes:
            geometry = {key: value for key, value in shape.items() if key in kept}
            copy = SubElement(group, shape.tag.rpartition("}")[2], geometry)
            if tip := shape.get("aria-label"):
                SubElement(copy, "title").text = tip
    return Markup(ElementTree.tostring(svg, encoding="unicode"))


def _labels(cell: Element, height: int) -> list[tuple[float, str]]:
    lines = [line for grid in _groups(cell, "role-axis-grid") for line in grid]
    texts = [text for labels in _groups(cell, "role-axis-label") for text in labels]
    return [
        (float(line.attrib["transform"].partition(",")[2].rstrip(")")) / height, text.text or "")
        for line, text in zip(lines, texts, strict=True)
    ]
