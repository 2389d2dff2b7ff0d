"""Drawing a comparison."""

from pathlib import Path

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
_COVERAGE = {"title": "Share of on-topic posts collected", "axis": alt.Axis(format="%")}


def draw(results: pl.DataFrame) -> alt.Chart:
    """Curves for a sweep or a recommendation, and bars for methods side by side."""
    chart = alt.Chart(results).properties(width=480, height=300)
    setting = results.columns[0]
    drawn: alt.Chart
    if setting == "method":
        drawn = chart.mark_bar().encode(
            x=alt.X("coverage:Q", **_COVERAGE),  # type: ignore[arg-type]
            y=alt.Y("method:N", sort="-x", title=None),
            opacity=alt.condition(alt.datum.method == HINDSIGHT, alt.value(0.4), alt.value(1)),
        )
        return drawn
    y = alt.Y("coverage:Q", **_COVERAGE)  # type: ignore[arg-type]
    if "recommended" in results.columns:
        share = pl.col("sample_posts") / (pl.col("sample_posts") + pl.col("budget"))
        drawn = (
            chart.properties(data=results.with_columns(share=share))
            .mark_line(point=True)
            .encode(
                x=alt.X("share:Q", title="Share of the posts that go to the sample").axis(
                    format="%"
                ),
                y=y,
                color=alt.Color("window:N", title="Window", sort=None),
            )
        )
        return drawn
    x = alt.X(f"{setting}:O", title=_TITLES[setting], sort=None).axis(labelAngle=0)
    if setting != "window":
        ticks = results[setting].unique().sort().to_list()
        x = (
            alt.X(f"{setting}:Q", title=_TITLES[setting])
            .scale(type="log", nice=False)
            .axis(values=ticks)
        )
    drawn = chart.mark_line(point=True).encode(
        x=x,
        y=y,
        color=alt.Color("method:N", title=None, sort=None),
        strokeDash=alt.condition(
            alt.datum.method == HINDSIGHT, alt.value([4, 4]), alt.value([1, 0])
        ),
    )
    return drawn


def save_chart(results: pl.DataFrame, path: Path) -> None:
    """Write SVG, PNG, PDF or a page that needs no network, by the file's ending."""
    kind = path.suffix.lower().removeprefix(".")
    with replacing(path) as draft:
        draw(results).save(draft, format=kind, inline=kind == "html", scale_factor=2)  # type: ignore[arg-type]
