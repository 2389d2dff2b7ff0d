"""Reading one source up to a window's end."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from threading import Event

from tagtide.collector import inbox
from tagtide.collector.books import Books
from tagtide.collector.sorting import Sorter
from tagtide.collector.state import Lane, State
from tagtide.collector.x_feed import XFeed
from tagtide.errors import PassingFault, TagtideError
from tagtide.plan import Plan, published
from tagtide.settings import Settings
from tagtide.settings.source import SourceSettings
from tagtide.sources import feed as feeds
from tagtide.sources.bluesky import BlueskyFeed
from tagtide.sources.feed import Arrivals, Feed, Gap, now
from tagtide.sources.mastodon import MastodonFeed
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
            self._read(state, Books(state, plan))
        except Exception as fault:
            state = inbox.recover(self._workspace, self._lane)
            state.error, state.is_final = str(fault), not isinstance(fault, PassingFault)
            inbox.commit(self._workspace, self._lane, state)
            raise

    def _read(self, state: State, books: Books) -> None:
        sorter = Sorter(books, self._source, self._samples, tracks=self._lane == "source")
        gaps = self._begin(state)
        feed = self._open(books)

        def save(arrivals: Arrivals) -> None:
            rows = sorter.rows(arrivals)
            state.until = max(filter(None, (state.until, arrivals.position)))
            state.cursor, state.error, state.is_final = feed.cursor(), feed.fault, False
            books.settle()
            inbox.commit(self._workspace, self._lane, state, rows)

        # After any other error the cursor may be ahead of the inbox, so nothing more is saved.
        fault, is_handover = None, False
        try:
            save(Arrivals(gaps=gaps))
            try:
                for arrivals in self._arrivals(feed, books):
                    save(arrivals)
            except TagtideError as error:
                fault = error
            is_handover = state.until is not None and state.until >= self._window.end
        finally:
            last = feed.close(for_good=not is_handover)
        if last:
            save(last)
        if fault:
            raise fault

    def _arrivals(self, feed: Feed, books: Books) -> Iterator[Arrivals]:
        window, state = self._window, books.state
        is_inside, advanced_at = False, time.monotonic()
        while (until := state.until) and until < window.end and self._may_go_on():
            if until >= window.start and not is_inside:
                is_inside = True
                if not books.is_open(books.window(window.start)):
                    self._wait(self._has_fresh_plan, self._within(PLAN_SECONDS))
                    continue
            books.follow(published(self._workspace) or books.plan)
            yield (arrivals := feed.read(before=window.end if is_inside else window.start))
            has_posts = arrivals.stream is not None or arrivals.filtered is not None
            if has_posts or state.until != until or not feed.fault:
                advanced_at = time.monotonic()
            is_stuck = time.monotonic() > advanced_at + self._within(PATIENCE_SECONDS)
            if is_stuck and now() > window.end:
                raise PassingFault(f"{feed.fault}. The next run will try to catch up.")

    def _begin(self, state: State) -> list[Gap]:
        """Set where a new source's reading starts, and give the gap before that."""
        source, start = self._source, self._window.start
        if state.identity == identity(source):
            return []
        # X's past costs money that the period does not hold. Other platforms replay the window.
        begins = max(start, source.starts) if source.kind == "x" and source.starts else start
        stopped = state.until or start
        state.identity, state.cursor, state.refused, state.notes = identity(source), {}, {}, []
        state.until = max(begins, stopped)
        return [Gap(stopped, begins, "the source was not switched on", False)]

    def _open(self, books: Books) -> Feed:
        source, state = self._source, books.state
        assert state.until
        if source.kind == "x":
            return XFeed(self._workspace, source, books, self._samples)
        feed: BlueskyFeed | MastodonFeed
        if source.kind == "mastodon":
            tags = books.tags if self._lane == "source" else list
            feed = MastodonFeed(source, tags, state.until, state.cursor)
        else:
            # Short windows cannot wait a minute to learn that the stream is quiet.
            silence = min(source.silence, max(2, books.plan.window.length.total_seconds() / 10))
            feed = BlueskyFeed(source.servers, silence, state.until, state.cursor)
        if state.until < self._window.start:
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

    def _may_go_on(self) -> bool:
        then = current = self._settings
        # A file that is halfway through being edited is no reason to drop the connection.
        with suppress(TagtideError):
            current = self._workspace.settings()
        is_same = current.source == then.source and current.sample_source == then.sample_source
        return is_same and not self._stop.is_set()
