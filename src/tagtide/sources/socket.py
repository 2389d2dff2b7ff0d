"""A WebSocket that is read a batch at a time."""

import logging
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from datetime import datetime

from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import connect

from tagtide.sources import feed

FAULTS = (OSError, WebSocketException)
BATCH = 20_000

# The library's debug log holds the request's headers, and so the token. Faults reach us anyway.
_UNHEARD = logging.Logger("tagtide.socket", logging.CRITICAL)


class Socket:
    """The library's own thread answers pings and buffers messages between reads."""

    def __init__(self, url: str, headers: Mapping[str, str] | None = None) -> None:
        self._stack = ExitStack()
        self._connection = self._stack.enter_context(
            connect(
                url,
                additional_headers=headers,
                compression=None,
                close_timeout=0.2,
                max_size=2**24,
                max_queue=(2 * BATCH, BATCH),
                ping_interval=max(1, 20 * feed.SECOND),
                ping_timeout=max(2, 40 * feed.SECOND),
                logger=_UNHEARD,
            )
        )
        self._ping: tuple[datetime, threading.Event] | None = None
        self._heard_at: datetime | None = None
        self.ended: str | None = None
        """Why the connection is over, once all its messages have been read."""

    def send(self, message: str) -> None:
        self._connection.send(message)

    def heard_at(self) -> datetime | None:
        """When the server last showed that it was there, by answering a ping sent then."""
        if self._ping and self._ping[1].is_set():
            self._heard_at, self._ping = self._ping[0], None
        if not self._ping:
            with suppress(ConnectionClosed):
                self._ping = feed.now(), self._connection.ping()
        return self._heard_at

    def receive(self) -> list[str]:
        messages: list[str] = []
        deadline = time.monotonic() + feed.READ_SECONDS
        try:
            while len(messages) < BATCH and (left := deadline - time.monotonic()) > 0:
                messages.append(self._connection.recv(left, decode=False).decode(errors="replace"))
        except TimeoutError:
            pass
        except ConnectionClosed as closed:
            self.ended = f"the connection dropped ({closed})"
        return messages

    def close(self) -> None:
        self._stack.close()
