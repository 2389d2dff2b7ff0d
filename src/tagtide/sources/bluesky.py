"""Bluesky's whole stream, from Jetstream v2."""

import random
import time
from datetime import datetime, timedelta
from typing import Any

import polars as pl
from pydantic import BaseModel

from tagtide.errors import TagtideError
from tagtide.readers import messages
from tagtide.sources.feed import Arrivals, Gap, now
from tagtide.sources.socket import NotUpgraded, Socket, SocketFeed
from tagtide.sources.web import Unreachable
from tagtide.windows import EPOCH

METHOD = "network.bsky.jetstream.subscribeEvents"
REWIND = timedelta(seconds=30)
"""Servers stamp one post with different times, so a change of server overlaps by this much."""
_IMPOSSIBLY_EARLY = timedelta(hours=1)
_IS_POST = pl.col("kind") == "post"


class Cursor(BaseModel):
    begins: datetime
    """Nothing earlier is wanted."""
    time: datetime
    """The last post's time. Other events go on when a server omits posts, so they do not count."""
    server: str | None = None
    seq: int | None = None
    """The last event's number, which means something on that server only."""


def address(server: str) -> str:
    base = server.removesuffix(f"/{METHOD}").removesuffix("/xrpc")
    base = "ws" + base.removeprefix("http") if base.startswith("http") else base
    return f"{base}/xrpc/{METHOD}?collections=app.bsky.feed.post"


class BlueskyFeed(SocketFeed[Cursor]):
    def __init__(
        self, servers: tuple[str, ...], silence: float, since: datetime, cursor: dict[str, Any]
    ) -> None:
        super().__init__(Cursor(**cursor) if cursor else Cursor(begins=since, time=since))
        self._servers, self._silence = servers, silence
        self._server = self._cursor.server if self._cursor.server in servers else servers[0]
        self._held: pl.DataFrame | None = None
        self._silent: list[str] = []
        self._outdated = False

    def read(self, before: datetime) -> Arrivals:
        if not self._socket and not self._connect():
            return Arrivals()
        assert self._socket
        entries, self._held = self._held, None
        if entries is None and (entries := self._receive(self._socket)) is None:
            return self._after_nothing()
        arrivals = self._hand_over(entries, before)
        if arrivals.position is None:
            idle = self._after_nothing()
            arrivals.position = idle.position
            arrivals.gaps += idle.gaps
        return arrivals

    def _connect(self) -> bool:
        if not self.link.is_due():
            self.link.pause()
            return False
        by_time = (self._cursor.time - REWIND - EPOCH) // timedelta(microseconds=1)
        seq = self._seq()
        try:
            self._socket = Socket(f"{address(self._server)}&cursor={seq or by_time}")
        except NotUpgraded as refusal:
            status = refusal.status
            if seq and status == 400:
                self._cursor.seq = None
            elif status in (400, 401, 404) and self._servers == (self._server,):
                raise TagtideError(
                    f"{self._server} refused the subscription (HTTP {status}). "
                    "Give `tagtide source add bluesky --url` a Jetstream v2 server."
                ) from None
            else:
                self._fail_over(str(refusal))
        except Unreachable as fault:
            self._fail_over(str(fault))
        self._heard_at, self._outdated, self._held = time.monotonic(), False, None
        return self._socket is not None

    def _seq(self) -> int | None:
        return self._cursor.seq if self._cursor.server == self._server else None

    def _fail_over(self, cause: str) -> None:
        self.close()
        wait = self.link.doubling(0.25, 60) * random.uniform(0.5, 1)
        self.link.fail(f"{self._server}: {cause}", wait)
        following = self._servers.index(self._server) + 1
        self._server = self._servers[following % len(self._servers)]

    def _receive(self, socket: Socket) -> pl.DataFrame | None:
        lines = [] if socket.ended else socket.receive()
        if not lines:
            return None
        entries, seq = messages.jetstream(lines), self._seq()
        for line in entries.filter(pl.col("seq").is_null(), kind="other")["line"]:
            self._outdated |= '"OutdatedCursor"' in lines[line]
            if seq and '"FutureCursor"' in lines[line]:
                # The server has lost its numbering, and would carry on from the present.
                self._cursor.seq = None
                self.close()
                return None
        # One wrong time would otherwise close every window up to it.
        impossible = pl.col("created_at") > now() + _IMPOSSIBLY_EARLY
        return entries.filter(pl.col("seq").is_null() | (pl.col("seq") > (seq or -1))).with_columns(
            kind=pl.when(_IS_POST & impossible).then(pl.lit("malformed")).otherwise("kind")
        )

    def _hand_over(self, entries: pl.DataFrame, before: datetime) -> Arrivals:
        """Move the cursor over the entries that precede the first post at or after `before`."""
        cursor, arrivals = self._cursor, Arrivals()
        posts = entries.with_row_index("row").filter(_IS_POST)
        if not posts.is_empty():
            self._heard_at, self._silent = time.monotonic(), []
            arrivals.gaps = self.link.mend()
            if self._outdated:
                lost = self._lost_until(posts["created_at"][0])
                rest = [gap._replace(start=max(gap.start, cursor.time)) for gap in arrivals.gaps]
                arrivals.gaps = lost + rest
                cursor.server, cursor.seq = self._server, (entries["seq"].drop_nulls()[0] or 1) - 1
            early = posts.filter(pl.col("created_at") >= before)
            if not early.is_empty():
                row, arrivals.position = early.select("row", "created_at").row(0)
                entries, self._held, posts = (
                    entries[:row],
                    entries[row:],
                    posts.filter(pl.col("row") < row),
                )
        if not posts.is_empty():
            cursor.time = max(cursor.time, posts["created_at"][-1])
            arrivals.position = arrivals.position or cursor.time
        if (seq := entries.select(pl.max("seq")).item()) is not None:
            cursor.server, cursor.seq = self._server, seq
        arrivals.stream = entries.filter(~_IS_POST | (pl.col("created_at") >= cursor.begins))
        return arrivals

    def _lost_until(self, end: datetime) -> list[Gap]:
        start, self._outdated = self._cursor.time, False
        self._cursor.time = max(start, end)
        return [Gap(start, end, "older than Jetstream can replay", False)] if end > start else []

    def _after_nothing(self) -> Arrivals:
        """Leave a connection that has ended, or that brings no posts."""
        if self._socket and self._socket.ended:
            self._fail_over(self._socket.ended)
        elif self._socket and time.monotonic() - self._heard_at > self._silence:
            self._silent.append(self._server)
            position = now() - timedelta(seconds=self._silence)
            # When every server agrees, the stream is quiet and windows may close. The cursor
            # stays, so posts that were only held up still reach their windows.
            is_quiet = len(self._silent) > 1 and {*self._silent} == {*self._servers}
            gaps = self._lost_until(position) if is_quiet and self._outdated else []
            if is_quiet:
                self.link.mend()
            self._fail_over(f"no post for {self._silence:g} s")
            return Arrivals(position if is_quiet else None, gaps=gaps)
        return Arrivals()


def preview(server: str) -> pl.DataFrame:
    """A second or so of a server's posts."""
    try:
        socket = Socket(address(server))
    except Unreachable as fault:
        raise TagtideError(f"{server} does not answer as Jetstream v2: {fault}.") from None
    try:
        return messages.jetstream(socket.receive()).filter(_IS_POST)
    finally:
        socket.close()
