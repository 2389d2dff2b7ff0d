"""The Altair charts. Each takes marks: rows that name their layer, with `x` from 0 to 1.

The style sheet colours a layer by its name, so one drawing serves light, dark and print.
"""

from functools import cache
from typing import Any

import altair as alt

_UNIT = alt.Scale(domain=[0, 1])
_X = alt.X("x:Q", scale=_UNIT, axis=None)


@cache
def chart(kind: str, width: int, height: int) -> dict[str, Any]:
    """The Vega-Lite specification, with one facet for each `panel` in the data set `marks`."""
    layers = {"counts": _counts, "shares": _shares, "strip": _strip, "map": _map}[kind]()
    panels = (
        alt.layer(*layers, data=alt.NamedData("marks"))
        .properties(width=width, height=height)
        .facet(row=alt.Row("panel:O", header=None))
        .resolve_scale(y="independent")
    )
    return dict(panels.to_dict(validate=False))


def _layer(name: str, mark: Any, **style: Any) -> alt.Chart:
    drawn_as = alt.MarkDef(type=mark, aria=name == "hover", **style)
    return alt.Chart(mark=drawn_as, name=name).transform_filter(alt.datum.layer == name)


def _band(name: str) -> alt.Chart:
    """From top to bottom. Over `hover`, the browser shows the mark's tip."""
    return _layer(name, "rect").encode(_X, x2="x2", description="tip:N")


def _bars(name: str, y: alt.Y) -> alt.Chart:
    return _layer(name, "rect").encode(_X, y, x2="x2", y2="y2")


def _level(name: str, y: alt.Y) -> alt.Chart:
    return _layer(name, "rule").encode(_X, y, x2="x2")


def _counts() -> list[alt.Chart]:
    axis = alt.Axis(tickCount=3, labelExpr="format(datum.value, datum.value < 1 ? '~f' : '~s')")
    y = alt.Y("y:Q", axis=axis, scale=alt.Scale(zero=True, nice=3))
    bars = [_bars(name, y) for name in ("missed", "wasted", "collected")]
    return [*bars, _level("budget", y), _band("refilled"), _band("outage"), _band("hover")]


def _shares() -> list[alt.Chart]:
    y = alt.Y("y:Q", scale=_UNIT, axis=alt.Axis(values=[0, 0.5, 1], format=".0%"))
    lines = [
        _bars("interval", y),
        _layer("estimate", "rule").encode(_X, y, x2="x2", y2="y2"),
        _level("truth", y),
    ]
    return [*lines, _band("refilled"), _band("outage"), _band("hover")]


def _strip() -> list[alt.Chart]:
    y = alt.Y("y:Q", axis=None, stack=None, scale=alt.Scale(zero=True, nice=False))

    def shape(name: str, mark: str, interpolate: str) -> alt.Chart:
        return _layer(name, mark, interpolate=interpolate).encode(_X, y)

    return [
        _band("tracked"),
        shape("steps", "area", "step-after"),
        shape("swell", "area", "monotone"),
        shape("crest", "line", "monotone"),
        _bars("collected", y),
        _bars("fresh", y),
        _band("outage"),
        _band("hover"),
    ]


def _map() -> list[alt.Chart]:
    y = alt.Y("y:Q", scale=alt.Scale(domain=[0, 1], reverse=True), axis=None)
    width = alt.StrokeWidth("weight:Q", scale=alt.Scale(domain=[0, 1], range=[0.7, 7]), legend=None)
    size = alt.Size("weight:Q", scale=alt.Scale(domain=[0, 1], range=[40, 1400]), legend=None)
    return [
        _layer("link", "rule").encode(_X, y, width, x2="x2", y2="y2"),
        _layer("node", "circle").encode(_X, y, size),
    ]
