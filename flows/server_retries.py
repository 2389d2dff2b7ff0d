"""Trying a request again when Prefect's database was busy.

SQLite refuses a write whose transaction read before another one committed. Prefect answers 503 and
its Python client tries again, but its UI does not: a click on Submit or Pause would be lost.
"""

import asyncio
from contextlib import suppress
from http import HTTPStatus

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_PAUSE_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 4)


class _Busy(Exception):
    pass


def retrying(app: ASGIApp) -> ASGIApp:
    async def patient_app(scope: Scope, receive: Receive, send: Send) -> None:
        heard: list[Message] = []

        async def send_unless_busy(message: Message) -> None:
            if message.get("status") == HTTPStatus.SERVICE_UNAVAILABLE:
                raise _Busy
            await send(message)

        if scope["type"] == "http":
            for pause in _PAUSE_SECONDS:
                with suppress(_Busy):
                    return await app(dict(scope), _from_start(heard, receive), send_unless_busy)
                await asyncio.sleep(pause)
            receive = _from_start(heard, receive)
        return await app(scope, receive, send)

    return patient_app


def _from_start(heard: list[Message], receive: Receive) -> Receive:
    """Gives what an earlier try has `heard` of the request, and then the rest."""
    again = iter(heard.copy())

    async def next_message() -> Message:
        if (message := next(again, None)) is None:
            heard.append(message := await receive())
        return message

    return next_message
