"""A WebSocket that is read a batch at a time, and what the feeds over one share."""

import asyncio
import threading
import time
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, Generic, TypeVar

import aiohttp
from aiohttp import WSMsgType
from pydantic import BaseModel

from tagtide.sources import feed, web

BATCH = 20_000
_BACKLOG = 10_000
"""So many messages are not live ones, and are handed over without waiting for more."""
DEAD_SECONDS = 40.0
_OPEN_SECONDS, _PING_SECONDS = 10, 2
_FAULTS = (OSError, aiohttp.ClientError)
_Cursor = TypeVar("_Cursor", bound=BaseModel)


class NotUpgraded(web.Unreachable):
    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status


class Socket:
    """A thread of its own answers pings and buffers up to a batch between reads."""

    def __init__(self, url: str, headers: Mapping[str, str] | None = None) -> None:
        self.ended: str | None = None
        """Why the connection is over, once all its messages have been received."""
        self.heard_at: datetime | None = None
        """All that the server sent before this time has been received."""
        self._messages: list[str] = []
        self._answered: datetime | None = None
        self._ending: str | None = None
        self._is_ready = threading.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="socket", daemon=True)
        self._thread.start()
        try:
            self._call(self._open(url, headers))
        except BaseException:
            self.close()
            raise

    def send(self, message: str) -> None:
        self._call(self._connection.send_str(message))

    def receive(self) -> list[str]:
        self._is_ready.wait(feed.READ_SECONDS)
        messages: list[str] = self._call(self._take())
        return messages

    def close(self) -> None:
        self._call(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _call(self, work: Coroutine[Any, Any, Any]) -> Any:
        try:
            return asyncio.run_coroutine_threadsafe(work, self._loop).result()
        except aiohttp.WSServerHandshakeError as refusal:
            raise NotUpgraded(refusal.status) from None
        except _FAULTS as fault:
            raise web.Unreachable(f"no connection ({str(fault) or 'timed out'})") from None

    async def _open(self, url: str, headers: Mapping[str, str] | None) -> None:
        self._session = aiohttp.ClientSession(trust_env=True)
        self._has_room = asyncio.Event()
        async with asyncio.timeout(_OPEN_SECONDS):
            self._connection = await self._session.ws_connect(
                url, headers=headers, autoping=False, decode_text=False, max_msg_size=2**24
            )
        self._alive_at = time.monotonic()
        self._tasks = [asyncio.create_task(job) for job in (self._listen(), self._ping())]

    async def _listen(self) -> None:
        with suppress(*_FAULTS):
            async for kind, data, _ in self._connection:
                if kind is WSMsgType.TEXT:
                    self._messages.append(data.decode(errors="replace"))
                    if (waiting := len(self._messages)) == _BACKLOG:
                        self._is_ready.set()
                    elif waiting >= BATCH:
                        self._has_room.clear()
                        await self._has_room.wait()
                elif kind is WSMsgType.PING:
                    await self._connection.pong(data)
                elif kind is WSMsgType.PONG:
                    self._alive_at = time.monotonic()
                    with suppress(ValueError):
                        self._answered = datetime.fromisoformat(data.decode())
        self._end("the connection dropped")

    async def _ping(self) -> None:
        """Each ping carries its time, and its answer comes after all that was sent before it."""
        with suppress(*_FAULTS):
            while self._messages or time.monotonic() < self._alive_at + DEAD_SECONDS:
                await self._connection.ping(feed.now().isoformat().encode())
                await asyncio.sleep(_PING_SECONDS * feed.SECOND)
            self._end("the server stopped answering")

    def _end(self, cause: str) -> None:
        self._ending = self._ending or cause
        self._is_ready.set()

    async def _take(self) -> list[str]:
        messages, self._messages = self._messages, []
        self.ended, self.heard_at = self._ending, self._answered
        if messages:
            self._alive_at = time.monotonic()
        self._is_ready.clear()
        self._has_room.set()
        return messages

    async def _close(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._session.close()


class SocketFeed(Generic[_Cursor]):
    """All of a `Feed` but its `read`."""

    def __init__(self, cursor: _Cursor) -> None:
        self.link, self._cursor = feed.Link(), cursor
        self._socket: Socket | None = None
        self._heard_at = time.monotonic()

    @property
    def fault(self) -> str | None:
        return self.link.fault

    def cursor(self) -> dict[str, Any]:
        return self._cursor.model_dump(mode="json")

    def close(self, for_good: bool = False) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None
