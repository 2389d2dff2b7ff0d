"""X as a feed: the stream, its refills and the sample, within one spending limit."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from tagtide.collector.books import Books
from tagtide.collector.x_refills import Refills
from tagtide.collector.x_samples import Samples
from tagtide.collector.x_tracking import Cursor, Tracking
from tagtide.errors import PassingFault, TagtideError
from tagtide.settings.source import SourceSettings
from tagtide.sources.feed import Arrivals, Gap, Link, now
from tagtide.sources.x.api import Api, back_off
from tagtide.sources.x.ledger import Ledger
from tagtide.sources.x.rules import Rules
from tagtide.sources.x.search import SMALLEST_PAGE
from tagtide.windows import Window
from tagtide.workspace import Workspace


class XFeed:
    def __init__(
        self, workspace: Workspace, source: SourceSettings, books: Books, samples: bool
    ) -> None:
        state = books.state
        assert state.until
        self._books, self._api, self._ledger = books, Api(source), Ledger(source)
        self._delay = timedelta(seconds=source.search_delay)
        self._cursor = Cursor(**(state.cursor or {"covered": state.until, "sampled": state.until}))
        parts = (self._api, self._ledger, books)
        self._rules = Rules(self._api, workspace, state.refused)
        self._refills = Refills(*parts, self._cursor.holes)
        self._tracking = Tracking(*parts, self._rules, self._refills, self._cursor)
        self._samples = Samples(*parts, self._cursor.sampled) if samples else None
        self._search_link = Link()
        self._ending: str | None = None

    @property
    def fault(self) -> str | None:
        return self._search_link.fault or self._tracking.fault

    def cursor(self) -> dict[str, Any]:
        self._cursor.sampled = self._samples.until if self._samples else self._cursor.covered
        return self._cursor.model_dump(mode="json")

    def read(self, before: datetime) -> Arrivals:
        """One thing at a time, so that budgets are up to date before the next is bought."""
        self._ending = self._why_to_end()
        if self._ending:
            raise TagtideError(
                f"{self._ending.capitalize()}, with ${self._ledger.spent():,.2f} of "
                f"${self._ledger.limit:,.2f} spent. To go on, run `tagtide source add x` again."
            )
        if now() < self._ledger.ends:
            self._steer(self._books.window(now()))
        else:
            self._tracking.end_at(self._ledger.ends)
        arrivals = self._search()
        if arrivals is None:
            self._tracking.wait()
        if arrivals is None or arrivals.filtered is None:
            arrivals = arrivals or Arrivals()
            arrivals.filtered = self._tracking.take()
        return self._finished(arrivals)

    def close(self, for_good: bool) -> Arrivals:
        self._tracking.hang_up()
        arrivals = (self._samples and self._samples.finish()) or Arrivals()
        arrivals.filtered = self._tracking.take()
        with suppress(TagtideError):  # Rules cost nothing without a connection.
            self._tracking.release(for_good)
        self._api.client.close()
        if self._ending:
            cursor, end = self._cursor, now()
            arrivals.gaps += self._refills.abandon(self._ending)
            arrivals.gaps.append(Gap(cursor.covered, end, self._ending, False))
            cursor.covered = max(cursor.covered, end)
            if self._samples:
                self._samples.until = max(self._samples.until, end)
        return self._finished(arrivals)

    def _steer(self, window: Window) -> None:
        due = self._samples.posts_due(window) if self._samples else 0
        left = self._ledger.posts_left(window)
        # Where little is left, the sample does not get it all.
        self._tracking.steer(window, left - min(due, left * 9 // 10))

    def _why_to_end(self) -> str | None:
        if self._position() >= self._ledger.ends:
            return "the spending period is over"
        is_spent = self._ledger.posts_left() < SMALLEST_PAGE
        return "the spending limit is reached" if is_spent else None

    def _search(self) -> Arrivals | None:
        if not self._search_link.is_due():
            return None
        # X takes whole seconds, so a span's end may be rounded up.
        searchable = (now() - self._delay).replace(microsecond=0)
        holes, samples = self._refills.holes, self._samples
        steps = [self._refills.step]
        if samples:
            # Oldest first, since each window may only spend what is due by its end.
            is_older = not holes or samples.until < self._books.window(holes[0].start).end
            steps.insert(0 if is_older else 1, samples.step)
        try:
            arrivals = next(filter(None, (step(searchable) for step in steps)), None)
        except PassingFault as fault:
            back_off(self._search_link, fault)
            return None
        if arrivals:
            self._search_link.mend()
        return arrivals

    def _position(self) -> datetime:
        times = [self._cursor.covered, *(hole.start for hole in self._refills.holes)]
        if self._samples:
            # A sample is of use only when it is whole, so it holds up nothing but its window's end.
            times.append(self._books.window(self._samples.until).end - timedelta.resolution)
        return min(times)

    def _finished(self, arrivals: Arrivals) -> Arrivals:
        state = self._books.state
        state.spent = self._ledger.spent()
        state.notes = list(filter(None, (self._tracking.note, *self._rules.notes)))
        arrivals.position = self._position()
        return arrivals
