"""What was collected for each topic: totals, and volume, recall, budget and keywords over time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby, pairwise
from typing import cast

import polars as pl

from tagtide.report import wording
from tagtide.report.canvas import Canvas, Figure
from tagtide.report.facts import Facts, Row
from tagtide.report.timeline import Timeline
from tagtide.sampling import Recall, overall_recall
from tagtide.windows import Window

KEYWORDS_SHOWN = 15
_MOST_BARS = 56
_NEARLY_SPENT = 0.95


@dataclass(frozen=True)
class Totals:
    """One topic's windows, in order, added up."""

    windows: Sequence[Row]
    recall: Recall

    @classmethod
    def of(cls, windows: Sequence[Row]) -> "Totals":
        return cls(windows, overall_recall(windows))

    def sum(self, column: str) -> int:
        return sum(window[column] or 0 for window in self.windows)

    @property
    def start(self) -> datetime:
        return cast(datetime, self.windows[0]["window_start"])

    @property
    def end(self) -> datetime:
        return cast(datetime, self.windows[-1]["window_end"])

    @property
    def length(self) -> timedelta:
        return sum((w["window_end"] - w["window_start"] for w in self.windows), timedelta())

    @property
    def precision(self) -> float | None:
        return self.sum("on_topic") / tracked if (tracked := self.sum("tracked")) else None

    @property
    def missed(self) -> float | None:
        """On-topic posts that were not collected, in agreement with the recall that is shown."""
        if not self.recall.recall:
            return self.recall.estimated_missed if self.recall.recall == 0 else None
        return self.sum("on_topic") * (1 / self.recall.recall - 1)

    @property
    def true_recall(self) -> float | None:
        """Not known where a window caught nothing, since its share does not say out of how many."""
        measured = [window for window in self.windows if window["true_recall"] is not None]
        if len(measured) == 1:
            return float(measured[0]["true_recall"])
        if not measured or not all(window["true_recall"] for window in measured):
            return None
        everything: float = sum(w["on_topic"] / w["true_recall"] for w in measured)
        return self.sum("on_topic") / everything

    @property
    def budget_used(self) -> float | None:
        limited = [window for window in self.windows if window["budget"]]
        return sum(w["tracked"] for w in limited) / self.sum("budget") if limited else None

    @property
    def at_budget(self) -> int:
        """The windows that spent their budget, or all but."""
        return sum(w["tracked"] >= _NEARLY_SPENT * w["budget"] for w in self.windows if w["budget"])


@dataclass(frozen=True)
class Tracking:
    """One topic's windows in the report's span."""

    totals: Totals
    step: timedelta
    """The time that one bar stands for."""
    spark: Figure
    volume: Figure
    recall: Figure
    budget: Figure
    keywords: list[Row]


@dataclass(frozen=True)
class Imported:
    posts: int
    step: timedelta
    spark: Figure
    volume: Figure


def import_step(span: Window) -> timedelta:
    """How finely imported posts are counted."""
    return timedelta(minutes=1 if span.length < timedelta(3) else 60)


def collection_timeline(facts: Facts) -> Timeline:
    """The part of the span that has data, so that a recording of minutes fills its charts.

    Bars that join several windows start at round times.
    """
    spans = [
        *facts.windows.select("window_start", "window_end").unique().rows(),
        *facts.imports.select("window_start", "window_end").unique().rows(),
    ]
    times = [time for span in (*spans, *facts.gaps["gap_start", "gap_end"].rows()) for time in span]
    start = max(facts.span.start, min(times, default=facts.span.start))
    end = min(facts.span.end, max(times, default=facts.span.end))
    if start >= end:
        return Timeline(facts.span, facts.zone)
    finest = max((until - since for since, until in spans), default=facts.span.length)
    step = Timeline(Window(start, end), facts.zone).step(_MOST_BARS, finest)
    if step > finest:
        start -= (start - facts.span.start) % step
    return Timeline(Window(start, end), facts.zone)


def outage_marks(gaps: pl.DataFrame, timeline: Timeline) -> list[Row]:
    return [
        {"layer": "refilled" if refilled else "outage", **timeline.extent(start, end)}
        for start, end, refilled in gaps.select("gap_start", "gap_end", "refilled").rows()
    ]


def tracking(canvas: Canvas, facts: Facts, timeline: Timeline, topic: str) -> Tracking | None:
    windows = facts.windows.filter(topic=topic).to_dicts()
    if not windows:
        return None
    length = max(window["window_end"] - window["window_start"] for window in windows)
    step = timeline.step(_MOST_BARS, length)
    volume: list[Row] = []
    recall: list[Row] = []
    budget: list[Row] = []
    for group in _binned(windows, timeline, step):
        part = Totals.of(group)
        volume += _volume_marks(part, timeline, step)
        recall += _recall_marks(part, timeline)
        budget += _budget_marks(part, timeline)
    recall += _risers([mark for mark in recall if mark["layer"] == "estimate"])
    totals, outages = Totals.of(windows), outage_marks(facts.gaps, timeline)
    keywords = [
        row | {"figure": canvas.add("strip", _keyword_marks(row["history"], timeline, length))}
        for row in facts.keywords.filter(topic=topic).to_dicts()
    ]
    return Tracking(
        totals,
        step,
        canvas.add("strip", [mark for mark in volume if mark["layer"] == "collected"]),
        canvas.add("counts", volume + outages),
        canvas.add("shares", recall + outages if totals.recall.recall is not None else []),
        canvas.add("counts", budget if totals.sum("budget") else []),
        keywords,
    )


def imported(canvas: Canvas, facts: Facts, timeline: Timeline, topic: str) -> Imported | None:
    spans = facts.imports.filter(topic=topic).to_dicts()
    if not spans:
        return None
    step = timeline.step(_MOST_BARS, spans[0]["window_end"] - spans[0]["window_start"])
    bars, tips = [], []
    for group in _binned(spans, timeline, step):
        start = timeline.span.start + _bin_of(group[0], timeline, step) * step
        posts, extent = sum(span["posts"] for span in group), timeline.extent(start, start + step)
        tip = f"{timeline.describe(start, start + step)}\n{wording.counted(posts, 'post')}"
        bars.append(bar("collected", extent, 0, posts))
        tips.append({"layer": "hover", **extent, "tip": tip})
    marks = bars + tips + outage_marks(facts.gaps, timeline)
    total = sum(span["posts"] for span in spans)
    return Imported(total, step, canvas.add("strip", bars), canvas.add("counts", marks))


def _bin_of(row: Row, timeline: Timeline, step: timedelta) -> int:
    return int((row["window_start"] - timeline.span.start) // step)


def _binned(rows: Sequence[Row], timeline: Timeline, step: timedelta) -> list[list[Row]]:
    return [list(group) for _, group in groupby(rows, lambda row: _bin_of(row, timeline, step))]


def bar(layer: str, extent: dict[str, float], low: float, high: float) -> Row:
    gap = min(0.004, (extent["x2"] - extent["x"]) * 0.08)
    return {"layer": layer, "x": extent["x"] + gap, "x2": extent["x2"] - gap, "y": high, "y2": low}


def _hover(part: Totals, timeline: Timeline, *lines: str) -> Row:
    tip = "\n".join([timeline.describe(part.start, part.end), *lines])
    return {"layer": "hover", **timeline.extent(part.start, part.end), "tip": tip}


def _volume_marks(part: Totals, timeline: Timeline, step: timedelta) -> list[Row]:
    # A bar with fewer windows than the others shows their rate, not a dip.
    scale, extent = step / part.length, timeline.extent(part.start, part.end)
    posts, missed = part.sum("on_topic"), part.missed
    how_many = "Not known how many" if missed is None else f"About {wording.rough(missed)}"
    return [
        bar("collected", extent, 0, posts * scale),
        bar("missed", extent, posts * scale, (posts + (missed or 0)) * scale),
        _hover(part, timeline, f"{posts:,} collected", f"{how_many} missed"),
    ]


def _recall_marks(part: Totals, timeline: Timeline) -> list[Row]:
    recall, extent = part.recall, timeline.extent(part.start, part.end)
    if len(part.windows) == 1:
        recall = Recall(*(part.windows[0][end] for end in ("recall", "recall_low", "recall_high")))
    marks: list[Row] = []
    lines = [f"Recall: {recall}"]
    if recall.recall is not None:
        marks.append({"layer": "estimate", **extent, "y": recall.recall, "y2": recall.recall})
        marks.append(
            {"layer": "interval", **extent, "y": recall.recall_high, "y2": recall.recall_low}
        )
    if (truth := part.true_recall) is not None:
        middle = (extent["x"] + extent["x2"]) / 2
        marks.append({"layer": "truth", "x": middle, "x2": middle + 1e-5, "y": truth})
        lines.append(f"Measured on the whole recording: {truth:.1%}")
    return [*marks, _hover(part, timeline, *lines)]


def _risers(levels: Sequence[Row]) -> list[Row]:
    """Joins levels into a stepped line, which stays broken where there is no estimate."""
    return [
        after | {"x2": after["x"], "y2": before["y"]}
        for before, after in pairwise(levels)
        if before["x2"] == after["x"]
    ]


def _budget_marks(part: Totals, timeline: Timeline) -> list[Row]:
    extent, count = timeline.extent(part.start, part.end), len(part.windows)
    on_topic, tracked = part.sum("on_topic"), part.sum("tracked")
    marks = [
        bar("collected", extent, 0, on_topic / count),
        bar("wasted", extent, on_topic / count, tracked / count),
        _hover(part, timeline, f"{tracked:,} tracked, {on_topic:,} on topic"),
    ]
    if all(window["budget"] for window in part.windows):
        marks.append({"layer": "budget", **extent, "y": part.sum("budget") / count})
    return marks


def _keyword_marks(history: Sequence[Row], timeline: Timeline, length: timedelta) -> list[Row]:
    """A band wherever the keyword was tracked, and in it the on-topic posts that it brought."""
    step = timeline.step(_MOST_BARS, length)
    posts: Counter[int] = Counter()
    for window in history:
        posts[_bin_of(window, timeline, step)] += window["on_topic"]

    def place(part: int) -> float:
        return timeline.place(timeline.span.start + part * step)

    marks: list[Row] = [
        {"layer": "steps", "x": place(part), "y": posts[part]}
        for part in range(min(posts), max(posts) + 2)
        if any(posts.values())
    ]
    for _, spell in groupby(enumerate(sorted(posts)), lambda item: item[1] - item[0]):
        parts = [part for _, part in spell]
        marks.append({"layer": "tracked", "x": place(parts[0]), "x2": place(parts[-1] + 1)})
    return marks
