"""One streaming connection, read and paid for on a thread of its own."""

import socket
import threading
import time
from collections import deque
from contextlib import suppress
from datetime import datetime

from tagtide.errors import TagtideError
from tagtide.sources import feed, web
from tagtide.sources.x.api import Api
from tagtide.sources.x.ledger import Ledger
from tagtide.windows import Window

FILTERED = "/2/tweets/search/stream"
SAMPLED = "/2/tweets/sample/stream"
SILENCE_SECONDS = 30.0
"""X sends a blank line at least every 20 seconds."""
_LEAST_UNREAD, _MOST_A_SECOND = 2, 250
_PAID_AHEAD = 3
"""Seconds of posts. A collector that is killed cannot count what it had yet to read."""
_WORTH_OPENING = 20
_LEASE_SECONDS = 10


def is_affordable(ledger: Ledger) -> bool:
    """Whether the limit covers a stream's posts in flight, with enough over to be worth opening."""
    return ledger.posts_left() > ledger.source.in_flight + _WORTH_OPENING


def can_sample(api: Api, ledger: Ledger) -> bool:
    """Whether the account has the sample stream. If so, finding out costs a few posts."""
    if not is_affordable(ledger):
        return False
    probe = Stream(api, ledger, SAMPLED, None, most=1)
    probe.is_over(3 * feed.SECOND)
    probe.close()
    return probe.opened_at is not None


class Stream:
    """It hangs up by itself after `most` posts or when the money ends, however slow its reader.

    Posts that are on their way when a connection ends are billed and never seen. So the ledger
    is charged for as many more as came in the last second, and for more until a clean end.
    """

    def __init__(
        self, api: Api, ledger: Ledger, path: str, window: Window | None, most: float
    ) -> None:
        self.window, self.most = window, most
        self.posts = self.taken = 0
        self.opened_at: datetime | None = None
        self.heard_at: datetime | None = None
        self.fault: TagtideError | None = None
        self._api, self._ledger, self._path = api, ledger, path
        self._purpose = "tracking" if path == FILTERED else "sampling"
        self._idle_at: datetime | None = None
        self._lines: list[str] = []
        self._last_second: deque[float] = deque()
        self._paid = 0
        self._guard = threading.Lock()
        self._socket: socket.socket | None = None
        self._is_closing = False
        self._thread = threading.Thread(target=self._run, name="x stream", daemon=True)
        self._thread.start()

    def is_over(self, seconds: float = 0) -> bool:
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def paid_ahead(self) -> int:
        """The posts that the ledger holds for it, and would give back if it ended now."""
        return max(0, self._paid - self.posts) * (_PAID_AHEAD - 1) // _PAID_AHEAD

    def take(self) -> tuple[list[str], datetime | None]:
        """The lines so far, and when the server last had nothing more to send."""
        with self._guard:
            lines, self._lines = self._lines, []
            self.taken = self.posts
            return lines, self._idle_at

    def close(self) -> None:
        while not self.is_over(0.01):
            self._hang_up()

    def _hang_up(self) -> None:
        """Stop the flow. What has already reached this machine is billed, so it is still read."""
        self._is_closing = True
        if self._socket:
            with suppress(OSError):
                # A TLS socket's own method would also stop decrypting.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def _run(self) -> None:
        try:
            self._ledger.note_stream(self._path, is_open=True)
            try:
                if self._pay():
                    self._read()
            finally:
                owed = self.posts + self._unread() if self.opened_at else 0
                self._ledger.adjust(self._cost(owed - self._paid), self._purpose, self.window)
                self._ledger.note_stream(self._path, is_open=False)
        except TagtideError as fault:
            self.fault = self.fault if self._is_closing else fault

    def _read(self) -> None:
        with self._api.posts(self._path, SILENCE_SECONDS) as response:
            self._socket = response.extensions["network_stream"].get_extra_info("socket")
            self.opened_at = self._idle_at = feed.now()
            rest, leased_at = b"", time.monotonic()
            # The library's own line reader also splits at separators that a post may hold.
            for chunk in response.iter_bytes():
                *whole, rest = (rest + chunk).split(b"\n")
                lines = [line.decode(errors="replace") for line in whole if line.strip()]
                self._keep(lines, is_keep_alive=not lines and not rest)
                if any('"disconnect_type"' in line and '"data"' not in line for line in lines):
                    self.fault = web.Unreachable("X closed the stream for its own reasons")
                if self.fault or self.posts >= self.most or not self._pay():
                    self._hang_up()
                if time.monotonic() > leased_at + _LEASE_SECONDS:
                    self._ledger.note_stream(self._path, is_open=True)
                    leased_at = time.monotonic()
        raise web.Unreachable("X's stream ended")

    def _keep(self, lines: list[str], is_keep_alive: bool) -> None:
        self._last_second.extend([time.monotonic()] * len(lines))
        with self._guard:
            self._lines += lines
            self.posts += len(lines)
            self.heard_at = feed.now()
            self._idle_at = self.heard_at if is_keep_alive else self._idle_at

    def _unread(self) -> int:
        while self._last_second and self._last_second[0] < time.monotonic() - 1:
            self._last_second.popleft()
        least = 0 if self._is_closing else _LEAST_UNREAD
        return least + min(len(self._last_second), _MOST_A_SECOND)

    def _pay(self) -> bool:
        """Stay paid ahead of the posts, and say whether the limit allows more."""
        unread = self._unread()
        if self._is_closing or self._paid >= self.posts + 2 * unread:
            return True
        more = self.posts + _PAID_AHEAD * unread - self._paid
        self._ledger.adjust(self._cost(more), self._purpose, self.window)
        self._paid += more
        return self._ledger.posts_left() >= self._ledger.source.in_flight

    def _cost(self, posts: int) -> float:
        return posts * self._ledger.source.post_price
