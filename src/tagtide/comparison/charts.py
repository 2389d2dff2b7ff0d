"""Drawing a comparison."""

from pathlib import Path
from typing import Any

import altair as alt
import polars as pl

from tagtide.comparison.trials import HINDSIGHT
from tagtide.files import replacing

_TITLES = {
    "max_keywords": "Keyword limit",
    "budget": "Budget, in posts a window",
    "sample_rate": "Sample rate",
    "window": "Window length",
}
_COVERAGE: dict[str, Any] = {
    "shorthand": "coverage:Q",
    "title": "Share of on-topic posts collected",
    "axis": {"format": "%"},
}
_IS_CEILING = alt.datum.method == HINDSIGHT


def draw(results: pl.DataFrame) -> alt.Chart:
    """Curves for a sweep or a recommendation, and bars for methods side by side."""
    if "recommended" in results.columns:
        return _splits(results)
    return _bars(results) if results.columns[0] == "method" else _curves(results)


def save_chart(results: pl.DataFrame, path: Path) -> None:
    """Write SVG, PNG, PDF or a page that needs no network, by the file's ending."""
    kind: Any = path.suffix.lower().removeprefix(".")
    chart = draw(results).properties(width=480, height=300)
    with replacing(path) as draft:
        chart.save(
            draft, format=kind, inline=kind == "html", scale_factor=2 if kind == "png" else 1
        )


def _bars(results: pl.DataFrame) -> alt.Chart:
    chart: alt.Chart = (
        alt.Chart(results)
        .mark_bar()
        .encode(
            x=alt.X(**_COVERAGE),
            y=alt.Y("method:N", sort="-x", title=None),
            opacity=alt.condition(_IS_CEILING, alt.value(0.4), alt.value(1)),
        )
    )
    return chart


def _curves(results: pl.DataFrame) -> alt.Chart:
    setting = results.columns[0]
    if setting == "window":
        x = alt.X("window:O", sort=None).axis(labelAngle=0)
    else:
        ticks = results[setting].unique().sort().to_list()
        x = alt.X(f"{setting}:Q").scale(type="log", nice=False).axis(values=ticks)
    return _lines(
        results,
        x=x.title(_TITLES[setting]),
        color=alt.Color("method:N", title=None, sort=None),
        strokeDash=alt.condition(_IS_CEILING, alt.value([4, 4]), alt.value([1, 0])),
    )


def _splits(results: pl.DataFrame) -> alt.Chart:
    share = pl.col("sample_posts") / (pl.col("sample_posts") + pl.col("budget"))
    return _lines(
        results.with_columns(share=share),
        x=alt.X("share:Q", title="Share of the posts that go to the sample").axis(format="%"),
        color=alt.Color("window:N", title="Window", sort=None),
    )


def _lines(results: pl.DataFrame, **channels: Any) -> alt.Chart:
    chart: alt.Chart = (
        alt.Chart(results).mark_line(point=True).encode(y=alt.Y(**_COVERAGE), **channels)
    )
    return chart
