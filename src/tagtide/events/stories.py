"""Linking each day's events into stories, and ranking what is unusual first."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple
from zlib import crc32

import polars as pl

_LEAST_COSINE = 0.38
_LEAST_SIDE_COSINE = 0.45
_MEMORY = timedelta(days=8)
_USUAL_DAYS = 14
_WEEK = timedelta(days=7)
_TERMS = 30
_OLD_SHARE = 0.5

Vector = dict[str, float]
STORIES = pl.Schema(
    {
        "day": pl.Date(),
        "story": pl.String(),
        "event": pl.Int32(),
        "status": pl.String(),
        "label": pl.String(),
        "size": pl.Int64(),
        "related": pl.List(pl.String),
        "usual": pl.Float64(),
        "rank": pl.Int32(),
    }
)


class _Event(NamedTuple):
    number: int
    label: str
    size: int
    volume: float
    strength: float
    terms: Vector


@dataclass(eq=False)
class _Story:
    name: str
    last_day: date
    terms: Vector = field(default_factory=dict)
    events: dict[date, _Event] = field(default_factory=dict)

    def add(self, day: date, event: _Event) -> None:
        terms = defaultdict(float, {term: _OLD_SHARE * w for term, w in self.terms.items()})
        for term, weight in event.terms.items():
            terms[term] += weight
        self.terms, self.last_day, self.events[day] = _unit(terms), day, event

    def usual(self, day: date, earlier: Sequence[date], measure: str) -> float:
        """Its upper quartile over the recent days, or its level on this weekday if higher."""

        def on(other: date) -> float:
            return float(getattr(self.events[other], measure)) if other in self.events else 0.0

        recent = sorted(map(on, earlier))[3 * (len(earlier) - 1) // 4] if len(earlier) > 1 else 0.0
        return max(recent, min(on(day - _WEEK), on(day - 2 * _WEEK)))


def link_stories(days: Sequence[date], events: pl.DataFrame) -> pl.DataFrame:
    """One row for each story and day on which it has an event, merges or fades, as in `STORIES`.

    `days` are in order, and include those with no event. `events` has `day`, `event`, `label`,
    `size`, `volume`, `strength` and `terms`. A day's result depends on no later day.
    """
    on_day: dict[date, list[_Event]] = defaultdict(list)
    columns = ("day", "event", "label", "size", "volume", "strength", "terms")
    for day, *values, terms in events.sort("day", "event").select(columns).iter_rows():
        vector = _unit({item["term"]: item["weight"] for item in terms})
        on_day[day].append(_Event._make([*values, vector]))
    rows: list[tuple[object, ...]] = []
    stories: list[_Story] = []
    for place, day in enumerate(days):
        earlier = days[max(place - _USUAL_DAYS, 0) : place]
        ongoing = [story for story in stories if story.last_day == earlier[-1]]
        stories = [story for story in stories if day - story.last_day <= _MEMORY]
        links = _links(day, on_day[day], stories, set(ongoing))
        ranked = sorted(links, key=lambda link: -_surprise(link, day, earlier))
        for rank, (event, story, status, related) in enumerate(ranked, 1):
            names, usual = [other.name for other in related], story.usual(day, earlier, "volume")
            rows.append(
                (day, story.name, event.number, status, event.label, event.size, names, usual, rank)
            )
            story.add(day, event)
        stories += [link.story for link in links if len(link.story.events) == 1]
        merged = {
            old: link.story for link in links if link.status == "merged" for old in link.related
        }
        for story in ongoing:
            if story.last_day != day:
                status, names = (
                    ("merged", [merged[story].name]) if story in merged else ("faded", [])
                )
                label = story.events[story.last_day].label
                rows.append((day, story.name, None, status, label, 0, names, None, None))
        stories = [story for story in stories if story not in merged]
    return pl.DataFrame(rows, STORIES, orient="row")


class _Link(NamedTuple):
    event: _Event
    story: _Story
    status: str
    related: list[_Story]


def _links(
    day: date, events: Sequence[_Event], stories: Sequence[_Story], ongoing: set[_Story]
) -> list[_Link]:
    """Pair events and stories, the most alike first. What is left over has split or merged."""
    alike = _alike(events, stories)
    story_of: dict[int, _Story] = {}
    taken: set[_Story] = set()
    for _, place, story in alike:
        if place not in story_of and story not in taken:
            story_of[place] = story
            taken.add(story)
    parents: dict[int, _Story] = {}
    absorbed: dict[int, list[_Story]] = defaultdict(list)
    for cosine, place, story in alike:
        if cosine < _LEAST_SIDE_COSINE or story not in ongoing:
            continue
        if place not in story_of:
            parents.setdefault(place, story)
        elif story not in taken:
            absorbed[place].append(story)
            taken.add(story)
    links, names = [], defaultdict[str, int](int)
    for place, event in enumerate(events):
        if place in story_of:
            status = "merged" if absorbed[place] else "continuing"
            links.append(_Link(event, story_of[place], status, absorbed[place]))
            continue
        # The main term outlasts late posts, which may renumber the day's events.
        name = f"{day}-{crc32(next(iter(event.terms), event.label).encode()) % 0x10000:04x}"
        names[name] += 1
        story = _Story(name if names[name] == 1 else f"{name}-{names[name]}", day)
        related = [parents[place]] if place in parents else []
        links.append(_Link(event, story, "split" if related else "new", related))
    return links


def _alike(events: Sequence[_Event], stories: Sequence[_Story]) -> list[tuple[float, int, _Story]]:
    """Each cosine that is high enough, with its event's place and its story, highest first."""
    holders = defaultdict(list)
    for story in stories:
        for term, weight in story.terms.items():
            holders[term].append((story, weight))
    found = []
    for place, event in enumerate(events):
        cosines: dict[_Story, float] = defaultdict(float)
        for term, weight in event.terms.items():
            for story, other in holders.get(term, ()):
                cosines[story] += weight * other
        found += [(c, place, story) for story, c in cosines.items() if c >= _LEAST_COSINE]
    return sorted(found, key=lambda one: -one[0])


def _surprise(link: _Link, day: date, earlier: Sequence[date]) -> float:
    """A new event's strength, or what is left of it beside the story's usual strength."""
    strength, usual = link.event.strength, link.story.usual(day, earlier, "strength")
    return (strength - usual) * abs(strength - usual) / max(strength + usual, 1e-9)


def _unit(terms: Vector) -> Vector:
    """The heaviest terms, without those too faint to matter, at length 1."""
    kept = sorted(terms.items(), key=lambda item: -item[1])[:_TERMS]
    kept = [(term, weight) for term, weight in kept if 10 * weight > kept[0][1]]
    length = math.hypot(*(weight for _, weight in kept))
    return {term: weight / length for term, weight in kept}
