"""Reading one source up to a window's end."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from threading import Event

from tagtide.collector import inbox
from tagtide.collector.books import Books
from tagtide.collector.sorting import Sorter
from tagtide.collector.state import Lane, State
from tagtide.errors import PassingFault, TagtideError
from tagtide.plan import Plan, published
from tagtide.settings import Settings
from tagtide.settings.source import SourceSettings
from tagtide.sources import feed as feeds
from tagtide.sources.bluesky import BlueskyFeed
from tagtide.sources.feed import Arrivals, Feed, Gap, now
from tagtide.windows import Window
from tagtide.workspace import Workspace

PLAN_SECONDS = (5.0, 60.0)
"""The least and the most time to wait for a new window's keywords."""
PATIENCE_SECONDS = (20.0, 300.0)
"""The least and the most time to go on retrying, with no progress, once the window is over."""


def identity(source: SourceSettings) -> str:
    """Changes when a saved cursor stops applying. Bluesky's servers share theirs."""
    return f"{source.kind} {source.starts} {'' if source.kind == 'bluesky' else source.urls}"


class Reader:
    def __init__(
        self, workspace: Workspace, settings: Settings, lane: Lane, window: Window, stop: Event
    ) -> None:
        self._workspace, self._settings, self._lane = workspace, settings, lane
        self._window, self._stop = window, stop
        self._source: SourceSettings = getattr(settings, lane)
        self._samples = lane == "sample_source" or settings.sample_source is None

    def run(self) -> None:
        """Return at the window's end, on `stop`, or when the sources' settings change."""
        state = inbox.recover(self._workspace, self._lane)
        if state.until and state.until >= self._window.end:
            return
        if (plan := self._first_plan()) is None:
            return
        try:
            self._read(state, Books(state, self._window.length, plan))
        except TagtideError as fault:
            state = inbox.recover(self._workspace, self._lane)
            state.error, state.is_final = str(fault), not isinstance(fault, PassingFault)
            inbox.commit(self._workspace, self._lane, state)
            raise

    def _read(self, state: State, books: Books) -> None:
        window = self._window
        sorter = Sorter(
            books, self._source.kind, samples=self._samples, tracks=self._lane == "source"
        )
        gaps = self._begin(state)
        assert state.until
        feed = self._open(state, books)
        state.is_final, is_handover, has_waited = False, False, False
        advanced_at = time.monotonic()

        def save(arrivals: Arrivals) -> None:
            rows = sorter.rows(arrivals)
            state.until = max(filter(None, (state.until, arrivals.position)))
            state.cursor, state.error = feed.cursor(), feed.link.fault
            books.settle()
            inbox.commit(self._workspace, self._lane, state, rows)

        try:
            save(Arrivals(gaps=gaps))
            while state.until < window.end and self._may_go_on():
                if state.until >= window.start and not has_waited:
                    has_waited = True
                    if not books.is_open(window):
                        self._wait(self._has_fresh_plan, self._within(PLAN_SECONDS))
                        continue
                books.follow(published(self._workspace) or books.plan)
                before, was = (window.end if has_waited else window.start), state.until
                save(feed.read(before))
                if state.until > was or not feed.link.fault:
                    advanced_at = time.monotonic()
                stuck = time.monotonic() - advanced_at > self._patience()
                if stuck and now() > window.end:
                    raise PassingFault(f"{feed.link.fault}. The next run will try to catch up.")
            is_handover = state.until >= window.end
        finally:
            last = feed.close(for_good=not is_handover)
        if last:
            save(last)

    def _begin(self, state: State) -> list[Gap]:
        """Set where reading starts, and give the gap that a change of source leaves."""
        if state.identity == identity(self._source):
            return []
        start, stopped = self._window.start, state.until
        state.identity, state.cursor, state.refused = identity(self._source), {}, {}
        state.until = max(start, stopped or start)
        return [Gap(stopped or start, start, "the source was switched off", False)]

    def _open(self, state: State, books: Books) -> Feed:
        source = self._source
        assert state.until
        # Short windows cannot wait a minute to learn that the stream is quiet.
        silence = min(source.silence, max(2, self._window.length.total_seconds() / 10))
        feed = BlueskyFeed(source.servers, silence, state.until, state.cursor)
        if self._window.start - state.until > timedelta(0):
            feed.link.resume(state.until, self._window.start)
        return feed

    def _first_plan(self) -> Plan | None:
        self._wait(lambda: published(self._workspace) is not None, float("inf"))
        return published(self._workspace) if self._may_go_on() else None

    def _has_fresh_plan(self) -> bool:
        plan = published(self._workspace)
        return plan is not None and plan.window_end > self._window.start

    def _wait(self, is_ready: Callable[[], bool], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not is_ready() and time.monotonic() < deadline and self._may_go_on():
            self._stop.wait(0.1)

    def _within(self, seconds: tuple[float, float]) -> float:
        least, most = seconds
        return min(most, max(least, self._window.length.total_seconds() / 4)) * feeds.SECOND

    def _patience(self) -> float:
        return self._within(PATIENCE_SECONDS)

    def _may_go_on(self) -> bool:
        settings = self._settings
        # A file that is halfway through being edited is no reason to drop the connection.
        with suppress(TagtideError):
            settings = self._workspace.settings()
        sources = (settings.source, settings.sample_source)
        return not self._stop.is_set() and sources == (
            self._settings.source,
            self._settings.sample_source,
        )
