"""A topic's events as cards and as a list, and its stories from day to day."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import sqrt

import polars as pl

from tagtide.report import wording
from tagtide.report.canvas import Canvas, Figure
from tagtide.report.collection import bar, collection_timeline, outage_marks
from tagtide.report.facts import Facts, Row
from tagtide.report.tag_map import tag_map
from tagtide.report.timeline import Timeline
from tagtide.windows import Window

EVENTS_LISTED = 25
STORIES_FOLLOWED = 10
FADED_FOLLOWED = 3
HISTORY = timedelta(days=13)
"""How far a short report's stories look back."""
_HOUR = timedelta(hours=1)
_MOST_POINTS = 130
_UNUSUAL = 1.5
_COPIED = 4
_WIDEST_BAR = 0.05


def cards_for(topics: int) -> int:
    """How many of a topic's events get a card."""
    return 5 if topics <= 2 else 3


@dataclass(frozen=True)
class Events:
    days: list[Row]
    count: int
    """The stories in the range; on one day, that is its events."""
    cards: list[Row]
    others: list[Row]
    stories: list[Row]


def story_timeline(facts: Facts) -> Timeline | None:
    """From the first day of any story that is shown. One day alone is no history."""
    firsts = [history[0]["day"] for history in facts.stories["history"].to_list()]
    first = min([*firsts, facts.first_day])
    if not firsts or first == facts.last_day:
        return None
    return Timeline(Window(_day(facts, first).start, facts.span.end), facts.zone, in_days=True)


def events(canvas: Canvas, facts: Facts, history: Timeline | None, topic: str) -> Events | None:
    days = facts.days.filter(topic=topic).to_dicts()
    if not days:
        return None
    rows = facts.events.filter(topic=topic).to_dicts()
    for row in rows:
        row["remarks"] = _remarks(row)
    cards = [_card(canvas, facts, row) for row in rows if row["has_card"]]
    stories = _stories(canvas, facts, history, topic) if history else []
    count = rows[0]["out_of"] if rows else 0
    return Events(days, count, cards, rows[len(cards) :], stories)


def _day(facts: Facts, day: date) -> Window:
    return Window.of_day(day, facts.settings.time_zone)


def _card(canvas: Canvas, facts: Facts, event: Row) -> Row:
    def own(frame: pl.DataFrame) -> pl.DataFrame:
        return frame.filter(topic=event["topic"], day=event["day"], event=event["event"])

    curve, peak = _curve(canvas, facts, event["curves"])
    return event | {
        "curve": curve,
        "peak": peak,
        "examples": own(facts.examples).to_dicts(),
        "map": tag_map(canvas, own(facts.tag_pairs)),
    }


def _remarks(event: Row) -> list[str]:
    """What sets the event apart, on its largest day."""
    remarks = []
    if event["usual"] and event["peak_volume"] >= _UNUSUAL * event["usual"]:
        remarks.append(f"{wording.times(event['peak_volume'] / event['usual'])} its usual volume")
    if event["texts"] * _COPIED < event["peak_size"]:
        remarks.append(f"mostly copies: {wording.counted(event['texts'], 'distinct text')}")
    return remarks


def _curve(canvas: Canvas, facts: Facts, curves: Sequence[Row]) -> tuple[Figure, str]:
    """The event's volume over the report's span, and its peak in words."""
    timeline = Timeline(facts.span, facts.zone)
    start, step = facts.span.start, timeline.step(_MOST_POINTS, _HOUR)
    volumes = [0.0] * -(-facts.span.length // step)
    for day in curves:
        offset = _day(facts, day["day"]).start - start
        for hour, volume in enumerate(day["curve"]):
            volumes[min((offset + hour * _HOUR) // step, len(volumes) - 1)] += volume
    if not any(volumes):
        return canvas.add("strip", []), ""
    # Hours before collection began, or yet to come, are left blank: they were not quiet.
    watched = collection_timeline(facts).span
    busy = [part for part, volume in enumerate(volumes) if volume]
    first = min(busy[0], (watched.start - start) // step)
    end = max(busy[-1] + 1, -((start - watched.end) // step))
    shown = [(part + 0.5, volumes[part]) for part in range(first, end)]
    points = [
        (timeline.place(min(start + part * step, facts.span.end)), volume)
        for part, volume in [(first, volumes[first]), *shown, (end, volumes[end - 1])]
    ]
    marks: list[Row] = [
        {"layer": layer, "x": x, "y": y} for layer in ("swell", "crest") for x, y in points
    ]
    lost = outage_marks(facts.gaps.filter(refilled=False), timeline)
    top = max(volumes)
    when = wording.moment(start + volumes.index(top) * step, facts.zone)
    return canvas.add("strip", marks + lost), f"{wording.rough(top)} {wording.per(step)}, {when}"


def _stories(canvas: Canvas, facts: Facts, history: Timeline, topic: str) -> list[Row]:
    stories = facts.stories.filter(topic=topic).to_dicts()
    labels = {story["story"]: story["label"] for story in stories}
    largest = max((day["size"] for story in stories for day in story["history"]), default=0)
    # A bar with no width gives every row the same scale.
    ceiling = bar("collected", {"x": 0, "x2": 0}, 0, sqrt(largest))
    for story in stories:
        marks = _story_marks(facts, history, story["history"])
        story["figure"] = canvas.add("strip", [*marks, ceiling])
        story["related"] = [labels[other] for other in story["related"] or () if other in labels]
    return stories


def _story_marks(facts: Facts, timeline: Timeline, history: Sequence[Row]) -> list[Row]:
    marks: list[Row] = []
    for day in history:
        span = _day(facts, day["day"])
        extent = timeline.extent(span.start, span.end)
        tip = f"{wording.short_day(day['day'])}: {wording.counted(day['size'], 'post')}"
        spare = max(0, extent["x2"] - extent["x"] - _WIDEST_BAR) / 2
        slim = {"x": extent["x"] + spare, "x2": extent["x2"] - spare}
        layer = "fresh" if day["status"] == "new" else "collected"
        marks.append(bar(layer, slim, 0, sqrt(day["size"])))
        marks.append({"layer": "hover", **extent, "tip": f"{tip}, {day['status']}"})
    return marks


def headlines(cards: Sequence[Sequence[Row]], most: int) -> list[Row]:
    """Every topic's first event before any topic's second, the most surprising first."""
    everything = [card for of_topic in cards for card in of_topic]
    return sorted(everything, key=lambda card: (card["place"], -card["surprise"]))[:most]
