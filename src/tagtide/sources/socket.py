"""A WebSocket that is read a batch at a time."""

import logging
import time
from collections.abc import Mapping
from contextlib import ExitStack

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
                ping_interval=20 * feed.SECOND,
                ping_timeout=40 * feed.SECOND,
                logger=_UNHEARD,
            )
        )
        self.ended: str | None = None
        """Why the connection is over, once all its messages have been read."""

    def send(self, message: str) -> None:
        self._connection.send(message)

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
