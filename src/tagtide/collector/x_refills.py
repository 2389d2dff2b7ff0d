"""Searching for the posts that X's stream was not there to deliver."""

import math
from datetime import datetime

import polars as pl
from pydantic import BaseModel

from tagtide.collector.books import Books
from tagtide.sources import web
from tagtide.sources.feed import Arrivals, Gap, now
from tagtide.sources.x import syntax
from tagtide.sources.x.api import Api
from tagtide.sources.x.ledger import Ledger
from tagtide.sources.x.search import REACH, SMALLEST_PAGE, Search
from tagtide.text import keywords_in
from tagtide.windows import Window

_SLACK = 2


class Query(BaseModel):
    topic: str
    text: str
    token: str | None = None


class Hole(BaseModel):
    """A span within one window."""

    start: datetime
    end: datetime
    cause: str | None
    """None for what is routine, such as a handover, which is a gap only if it is not refilled."""
    only: list[str] | None = None
    """The keywords that were missing, if not all."""
    queries: list[Query] | None = None
    """The searches still to run, once the refill has begun."""
    rooms: dict[str, int] = {}
    shortfall: str | None = None


class Refills:
    """Each hole is paid from the budget and the money of the window that it lies in."""

    def __init__(self, api: Api, ledger: Ledger, books: Books, holes: list[Hole]) -> None:
        self._api, self._ledger, self._books, self.holes = api, ledger, books, holes

    def add(
        self, start: datetime, end: datetime, cause: str | None, only: list[str] | None = None
    ) -> None:
        while start < end:
            window = self._books.window(start)
            hole = Hole(start=start, end=min(end, window.end), cause=cause, only=only)
            last = self.holes[-1] if self.holes else None
            joins = last and (last.end, last.cause, last.only) == (start, cause, only)
            if last and joins and last.queries is None and last.start >= window.start:
                last.end = hole.end
            else:
                self.holes.append(hole)
            start = hole.end

    def step(self, searchable: datetime) -> Arrivals | None:
        """Fetch one page for the first hole, if search can see it by now."""
        if not self.holes or self.holes[0].end > searchable:
            return None
        hole, arrivals = self.holes[0], Arrivals()
        if hole.start < now() - REACH:
            hole.queries, hole.shortfall = [], "older than search reaches"
        if hole.queries is None:
            hole.queries = self._queries(hole)
        if hole.queries:
            arrivals.filtered = self._fetch(hole, hole.queries)
        if not hole.queries:
            self.holes.pop(0)
            if cause := "; ".join(filter(None, (hole.cause, hole.shortfall))):
                arrivals.gaps = [Gap(hole.start, hole.end, cause, not hole.shortfall)]
        return arrivals

    def abandon(self, reason: str) -> list[Gap]:
        gaps = [Gap(hole.start, hole.end, reason, False) for hole in self.holes]
        self.holes.clear()
        return gaps

    def _queries(self, hole: Hole) -> list[Query]:
        window = self._books.window(hole.start)
        queries = []
        for topic in self._books.tally(window).plan.topics:
            # An outage is refilled for every keyword; what pacing had paused stays so otherwise.
            paused = [] if hole.cause else self._books.pacer(window, topic).paused(hole.start)
            left_out = {*self._books.state.refused, *paused}
            wanted = [k for k in topic.keywords if k in (hole.only or [k]) and k not in left_out]
            texts = syntax.queries(wanted, topic.languages)
            queries += [Query(topic=topic.topic, text=text) for text in texts]
        return queries

    def _fetch(self, hole: Hole, queries: list[Query]) -> pl.DataFrame | None:
        window, query = self._books.window(hole.start), queries[0]
        topics = self._books.tally(window).plan.topics
        topic = next((topic for topic in topics if topic.topic == query.topic), None)
        room = self._books.room(window, topic) if topic else 0
        if hole.cause and room < math.inf:
            # An outage gets its share of what is left, so that the rest of the window has some.
            share = min(1, _SLACK * (hole.end - hole.start) / (window.end - hole.start))
            allowed = max(SMALLEST_PAGE, round(room * share))
            room = min(room, hole.rooms.setdefault(query.topic, allowed))
        search, page = Search(self._api, self._ledger, "refills", window, room), None
        try:
            if room >= SMALLEST_PAGE:
                page = search.page(query.text, Window(hole.start, hole.end), room, query.token)
                hole.shortfall = hole.shortfall if page else "no money was left for the window"
            elif hole.cause:
                hole.shortfall = "the window's budget covered only part of a refill"
        except web.Refused as refusal:
            hole.shortfall = str(refusal)
        entries, query.token = page or (None, None)
        if not query.token:
            queries.pop(0)
        if entries is None or entries.is_empty():
            return None
        if query.topic in hole.rooms:
            hole.rooms[query.topic] -= entries.filter(kind="post").height
        keywords = [keyword for topic in topics for keyword in topic.keywords]
        entries = entries.with_columns(
            keywords_in(entries, keywords), bought_for=pl.lit(query.topic)
        )
        return entries.with_columns(chance=1.0) if hole.cause else entries
