"""Holding X's filtered stream open, with the right rules, while the budget and money last."""

import time
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import zip_longest

import polars as pl
from filelock import Timeout
from pydantic import BaseModel

from tagtide.collector.books import Books
from tagtide.collector.x_refills import Hole, Refills
from tagtide.errors import PassingFault, TagtideError
from tagtide.sources import feed
from tagtide.sources.feed import Link, now
from tagtide.sources.x import syntax
from tagtide.sources.x.api import Api, StreamTaken, back_off
from tagtide.sources.x.entries import from_stream
from tagtide.sources.x.ledger import Ledger
from tagtide.sources.x.rules import Rules
from tagtide.sources.x.search import SMALLEST_PAGE
from tagtide.sources.x.stream import FILTERED, Stream, is_affordable
from tagtide.windows import Window

# X allows 100 changes of rules and 50 connections in 15 minutes.
_CHANGE_SECONDS = 30
_POLL = timedelta(minutes=1)
_STEADY = timedelta(seconds=30)


class Cursor(BaseModel):
    covered: datetime
    """Every match before this was delivered, was paused, or lies in a hole."""
    sampled: datetime
    holes: list[Hole] = []
    keywords: list[str] | None = None
    """The plan's keywords when the rules were last set."""


class Tracking:
    """Whatever time the stream does not cover becomes a hole, which search then fills."""

    def __init__(
        self, api: Api, ledger: Ledger, books: Books, rules: Rules, refills: Refills, cursor: Cursor
    ) -> None:
        self._api, self._ledger, self._books = api, ledger, books
        self._rules, self._refills, self._cursor = rules, refills, cursor
        self.link = Link()
        self.note: str | None = None
        # The time that a post may take to be delivered, and a new rule to apply.
        self._lag = timedelta(seconds=ledger.source.search_delay / 3)
        self._stream: Stream | None = None
        self._is_open = self._is_paused = False
        self._final: TagtideError | None = None
        self._held: dict[str, str] | None = None
        self._changed_at = -float("inf")
        self._checked_at = now()
        self._cause: str | None = None
        if now() - cursor.covered > 5 * _POLL * feed.SECOND + 3 * self._lag:
            self._cause = "collection was not running"

    @property
    def fault(self) -> str | None:
        return None if self._is_open else self.link.fault

    def wait(self) -> None:
        if not self._stream or self._stream.is_over():
            time.sleep(feed.READ_SECONDS)
        else:
            self._stream.is_over(feed.READ_SECONDS)

    def steer(self, window: Window, money: int) -> None:
        """Follow the plan and the pacers. `money` is the posts that tracking may still buy."""
        if self._final:
            raise self._final
        wanted, budget = self._wanted(window)
        if stream := self._stream:
            money += stream.paid_ahead()
            # The ledger knows of every post delivered, and the pacers only of those taken.
            stream.window, stream.most = window, min(stream.taken + budget, stream.posts + money)
        has_money = money >= (1 if stream else SMALLEST_PAGE)
        try:
            if wanted and has_money and self._may_stream():
                self._keep_open(window, wanted, min(budget, money))
            else:
                self.hang_up()
                # Rules of ours would deliver to whoever holds the connection.
                if self._held != {} and not self._ledger.connection_lock.is_locked:
                    self._set_rules({}, window)
        except PassingFault as fault:
            self.hang_up()
            self._fail(fault)
        if not self._stream:
            self._go_without(window, is_paused=not wanted, has_money=has_money)

    def take(self) -> pl.DataFrame | None:
        """What the stream has delivered. A final fault waits for `steer`, so nothing is lost."""
        if not (stream := self._stream):
            return None
        is_over = stream.is_over()
        lines, reached = stream.take()
        entries = from_stream(lines, self._rules.keywords) if lines else None
        if stream.opened_at and reached:
            # A stream can run behind, so its posts say how far it has got, and the clock does not.
            if entries is not None and (newest := entries.select(pl.max("created_at")).item()):
                reached = max(reached, min(newest, now()))
            if not self._is_open:
                self._is_open, self._checked_at = True, stream.opened_at
                if self._cause or not self._is_paused:
                    self._leave_hole(stream.opened_at + self._lag)
                self._cause, self._is_paused = None, False
            self._cursor.covered = max(self._cursor.covered, reached - self._lag)
            if reached - stream.opened_at > _STEADY * feed.SECOND:
                self.link.mend()
        if is_over and not lines:
            self._stream, self._is_open = None, False
            if isinstance(stream.fault, PassingFault):
                self._fail(stream.fault)
            else:
                self._final = stream.fault
        return entries

    def end_at(self, end: datetime) -> None:
        """Track nothing after the end, and leave what is missing before it to search."""
        self.hang_up()
        if not self._stream:
            self._leave_hole(end)

    def hang_up(self) -> None:
        if self._stream:
            self._stream.close()

    def release(self, for_good: bool) -> None:
        try:
            with suppress(TagtideError):
                self._note_deleted_rules()
            if for_good and self._held != {}:
                self._rules.set({})
        finally:
            self._ledger.connection_lock.release(force=True)

    def _keep_open(self, window: Window, wanted: dict[str, str], most: float) -> None:
        is_due = now() - self._checked_at >= _POLL * feed.SECOND
        if self._is_open and self._held and is_due and self._note_deleted_rules():
            self._rules.set(self._held)
        may_change = time.monotonic() > self._changed_at + _CHANGE_SECONDS * feed.SECOND
        may_open = not self._stream and self.link.is_due() and (may_change or self.link.fault)
        is_new_plan = self._keywords(window) != self._cursor.keywords
        if wanted != self._held and (may_open or (self._stream and (may_change or is_new_plan))):
            self._set_rules(wanted, window)
        if may_open:
            self._stream = Stream(self._api, self._ledger, FILTERED, window, most)
            self._changed_at = time.monotonic()

    def _note_deleted_rules(self) -> bool:
        """Anyone with the token can delete a rule, and the stream then says nothing."""
        moment, missing = now(), self._rules.missing() if self._held else []
        if missing:
            # Putting them back takes a few requests, and then they take time to apply.
            cause, end = "another program deleted our rules", now() + 2 * self._lag
            self._refills.add(self._checked_at, end, cause, missing)
        self._checked_at = moment
        return bool(missing)

    def _wanted(self, window: Window) -> tuple[dict[str, str], float]:
        """The rules to hold now, each topic's best first, and the posts that budgets allow."""
        ranked, budget = [], 0.0
        for topic in self._books.tally(window).plan.topics:
            if room := self._books.room(window, topic):
                left_out = {*self._books.pacer(window, topic).paused(now()), *self._rules.refused}
                keywords = [keyword for keyword in topic.keywords if keyword not in left_out]
                ranked.append([(syntax.rule([k], topic.languages), k) for k in keywords])
                budget += room if keywords else 0
        return dict(rule for rank in zip_longest(*ranked) for rule in rank if rule), budget

    def _keywords(self, window: Window) -> list[str]:
        return [word for topic in self._books.tally(window).plan.topics for word in topic.keywords]

    def _may_stream(self) -> bool:
        lock, self.note = self._ledger.connection_lock, None
        if not is_affordable(self._ledger):
            self.note = "The limit no longer covers posts in flight, so X is tracked by search."
        elif not lock.is_locked:
            try:
                lock.acquire(timeout=0)
            except Timeout:
                self.note = "Another workspace holds the stream, so X is tracked by search."
        return self.note is None

    def _set_rules(self, wanted: dict[str, str], window: Window) -> None:
        if not self.link.is_due():
            return
        self._note_deleted_rules()
        self._held = None
        self._rules.set(wanted)
        self._held = wanted
        if self._stream:
            self._changed_at = time.monotonic()
        keywords, before = self._keywords(window), self._cursor.keywords
        if wanted and keywords != before:
            self._cursor.keywords = keywords
            if before is not None and (added := [k for k in keywords if k not in before]):
                # The window began under the last one's rules.
                end = now() + self._lag if self._is_open else self._cursor.covered
                self._refills.add(max(window.start, now() - 10 * _POLL), end, None, added)

    def _go_without(self, window: Window, is_paused: bool, has_money: bool) -> None:
        """Account for the time while no stream is open."""
        if self._cursor.covered < window.start:
            self._leave_hole(window.start)
        # With no money there is nothing to fetch, and fewer gaps say the same.
        interval = min(_POLL * feed.SECOND, window.length / 10) if has_money else 15 * _POLL
        self._is_paused = is_paused and not self._cause
        if self._is_paused:
            self._cursor.covered = max(self._cursor.covered, now())
        elif now() - self._cursor.covered > interval:
            self._leave_hole(now())
            self._cause = self._cause if self.link.fault and not is_paused else None

    def _leave_hole(self, end: datetime) -> None:
        self._refills.add(self._cursor.covered, end, self._cause)
        self._cursor.covered = max(self._cursor.covered, end)

    def _fail(self, fault: PassingFault) -> None:
        back_off(self.link, fault)
        self._cause, self._held = self._cause or str(fault), None
        if isinstance(fault, StreamTaken):
            # Our rules would deliver to its holder, at a cost that the ledger never sees.
            with suppress(TagtideError):
                self._rules.set({})
