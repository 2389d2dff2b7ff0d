"""What a token has spent. Every workspace of the user's that has the token shares the record."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

from filelock import FileLock

from tagtide.errors import TagtideError
from tagtide.settings.source import SourceSettings
from tagtide.sources.feed import token_of
from tagtide.windows import Window

_TABLES = """
create table if not exists periods (since real not null, until real not null);
create table if not exists charges (
    paid_at integer, period real, purpose text, micro_dollars integer not null,
    primary key (paid_at, period, purpose)
);
create table if not exists streams (name text primary key, open_until real not null);
"""
_STREAM_LEASE = 60
_RECHECKS_KEPT = 60
RECHECK = "recheck"


class Ledger:
    """Money is written down before it is spent, so a crash can only overstate it."""

    def __init__(self, source: SourceSettings) -> None:
        assert source.starts and source.limit
        self.source, self.starts, self.limit = source, source.starts, source.limit
        self.ends = source.starts + source.period_length
        home = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
        name = hashlib.sha256(token_of(source).encode()).hexdigest()[:16]
        self.path = home / "tagtide" / f"x-{name}.sqlite"
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.connection_lock = FileLock(self.path.with_suffix(".lock"), thread_local=False)
        """X allows a token one filtered stream."""
        with self._open() as book:
            book.executescript(_TABLES)
            started = self.starts.timestamp()
            [(since,)] = book.execute(
                "select min(since) from periods where since <= ?1 and ?1 < until", (started,)
            )
        # A limit set during a running period takes in what that period has spent.
        self._since = int(started if since is None else since)

    def begin(self) -> None:
        with self._open() as book:
            book.execute("insert into periods values (?, ?)", (self._since, self.ends.timestamp()))

    def spent(self) -> float:
        with self._open() as book:
            return self._sum(book) / 1e6

    def by_purpose(self) -> dict[str, float]:
        query = (
            "select purpose, sum(micro_dollars) / 1e6 from charges where paid_at >= ? group by 1"
        )
        with self._open() as book:
            return dict(book.execute(query, (self._since,)).fetchall())

    def posts_left(self, window: Window | None = None) -> int:
        """What collection may still buy: in all, or by a window's end at an even pace."""
        with self._open() as book:
            return self._left(book, "", window) // _micro(self.source.post_price)

    def take(self, dollars: float, purpose: str, window: Window | None = None) -> bool:
        """Pay ahead, if the limit and the window's pace allow it."""
        with self._open() as book:
            book.execute("begin immediate")
            spare = self._left(book, purpose, None) - self._in_flight(book)
            is_covered = _micro(dollars) <= min(spare, self._left(book, purpose, window))
            if is_covered:
                self._write(book, dollars, purpose, window)
        return is_covered

    def adjust(self, dollars: float, purpose: str, window: Window | None = None) -> None:
        """Record what has been spent regardless, or give back what was not."""
        if _micro(dollars):
            with self._open() as book:
                self._write(book, dollars, purpose, window)

    def note_stream(self, name: str, is_open: bool) -> None:
        """While a stream is open, nobody may spend what covers its posts in flight."""
        until = time.time() + _STREAM_LEASE if is_open else 0
        with self._open() as book:
            book.execute("replace into streams values (?, ?)", (name, until))

    def _left(self, book: sqlite3.Connection, purpose: str, window: Window | None) -> int:
        source = self.source
        # Deletions must still be checked after collection has used up its part.
        kept = min(_RECHECKS_KEPT * source.request_price, self.limit / 50)
        left = _micro(self.limit - kept * (purpose != RECHECK)) - self._sum(book)
        if window is None:
            return left
        first = Window.containing(self.starts, window.length)
        share = min(1, max(timedelta(0), window.end - first.start) / source.period_length)
        due = source.spent_before + (self.limit - source.spent_before) * share
        return min(left, _micro(due) - self._sum(book, before=window.end))

    def _in_flight(self, book: sqlite3.Connection) -> int:
        [(count,)] = book.execute(
            "select count(*) from streams where open_until > ?", (time.time(),)
        )
        return _micro(self.source.in_flight * self.source.post_price) if count else 0

    def _sum(self, book: sqlite3.Connection, before: datetime | None = None) -> int:
        [(total,)] = book.execute(
            "select total(micro_dollars) from charges where paid_at >= ? and period < ?",
            (self._since, before.timestamp() if before else float("inf")),
        )
        return int(total)

    def _write(
        self, book: sqlite3.Connection, dollars: float, purpose: str, window: Window | None
    ) -> None:
        # Payments share a row for ten minutes, which keeps the sums quick.
        paid_at = self._since + max(0, int(time.time()) - self._since) // 600 * 600
        period = window.start.timestamp() if window else paid_at
        book.execute(
            "insert into charges values (?1, ?2, ?3, ?4) "
            "on conflict do update set micro_dollars = micro_dollars + ?4",
            (paid_at, period, purpose, _micro(dollars)),
        )

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as book, book:
                yield book
        except sqlite3.Error as fault:
            raise TagtideError(
                f"The spending ledger {self.path} cannot be used ({fault}), so nothing is bought."
            ) from None


def _micro(dollars: float) -> int:
    return round(dollars * 1e6)
