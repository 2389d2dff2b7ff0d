"""Putting the sections together."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from tagtide.collector import population
from tagtide.report import collection, events, health, wording
from tagtide.report.canvas import Canvas
from tagtide.report.facts import Facts, Row
from tagtide.report.timeline import Timeline
from tagtide.settings.source import SourceSettings
from tagtide.store import ALL
from tagtide.topics.wording import audit_in_words

_HEADLINES = 5
_OUTAGES_LISTED = 12


@dataclass(frozen=True)
class Section:
    """All that the page has on one topic, or on `all`."""

    name: str
    anchor: str
    about: Row | None
    tracking: collection.Tracking | None
    imported: collection.Imported | None
    events: events.Events | None


def render(facts: Facts) -> str:
    """The whole report as HTML."""
    canvas = Canvas()
    timeline, history = collection.collection_timeline(facts), events.story_timeline(facts)
    known = {topic["topic"]: topic for topic in facts.topics.to_dicts()}
    *topics, everything = sections = [
        Section(
            name,
            f"topic-{number}",
            known.get(name),
            collection.tracking(canvas, facts, timeline, name),
            collection.imported(canvas, facts, timeline, name),
            events.events(canvas, facts, history, name),
        )
        for number, name in enumerate([*facts.topic_names, ALL], 1)
    ]
    canvas.draw()
    totals = {topic.name: topic.tracking.totals for topic in topics if topic.tracking}
    # Where topics have events, those of every post would repeat them and add the chatter.
    leading = [s for s in topics if s.events and s.events.cards] or [everything]
    sampled = _sampled(facts.windows)
    page = _environment().get_template("report.html.jinja")
    return page.render(
        facts=facts,
        sections=sections,
        topics=topics,
        leading=leading,
        tracked=[topic for topic in topics if topic.tracking],
        anchors={section.name: section.anchor for section in sections},
        headlines=events.headlines([s.events.cards for s in leading if s.events], _HEADLINES),
        checkup=health.checkup(facts, totals),
        longest_gaps=_longest(facts.gaps),
        sampled=sampled,
        paid_posts=facts.windows["tracked"].sum()
        + (0 if facts.settings.sample_source else sampled),
        population=population(facts.settings),
        list_price=SourceSettings.model_fields["post_price"].default,
        timeline=timeline,
        history=history,
        whole_span=Timeline(facts.span, facts.zone),
        version=version("tagtide"),
    )


def _sampled(windows: pl.DataFrame) -> int:
    """One sample serves all of a window's topics."""
    return int(windows.group_by("window_start").agg(pl.max("sampled"))["sampled"].sum())


def _longest(gaps: pl.DataFrame) -> list[Row]:
    worst_first = gaps.sort("refilled", pl.col("gap_start") - pl.col("gap_end"), "gap_start")
    return worst_first.head(_OUTAGES_LISTED).sort("gap_start").to_dicts()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("tagtide.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        name: getattr(wording, name)
        for name in (
            "as_posted", "counted", "day_range", "dollars", "duration", "interval", "moment",
            "number", "per", "percent", "period", "rough", "short_day", "spread", "topic_title",
            "trend", "web_link",
        )
    }  # fmt: skip
    environment.filters["audit_in_words"] = audit_in_words
    return environment
