"""HTTP requests whose failures say whether to try again."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from tagtide.errors import PassingFault, TagtideError

TIMEOUT = 20
PASSING = (408, 409, 429)
"""The statuses under 500 that are worth trying again."""


class Unreachable(PassingFault):
    """The network failed. A request that was sent may have been served, and billed."""

    def __init__(self, message: str, was_sent: bool = True) -> None:
        super().__init__(message)
        self.was_sent = was_sent


class Busy(PassingFault):
    """The server answered that it cannot serve us now."""

    def __init__(self, message: str, status: int, wait: float = 0) -> None:
        super().__init__(message)
        self.status, self.wait = status, wait


class Refused(TagtideError):
    """The server will not serve this request, now or later."""


def client(server: str, token: str) -> httpx.Client:
    """It follows no redirect, so the token goes to this server alone."""
    return httpx.Client(
        base_url=server, headers={"Authorization": f"Bearer {token}"}, timeout=TIMEOUT
    )


@contextmanager
def reaching(name: str) -> Iterator[None]:
    try:
        yield
    except httpx.HTTPError as fault:
        was_sent = not isinstance(fault, httpx.ConnectError | httpx.ConnectTimeout)
        raise Unreachable(f"{name} failed to answer ({type(fault).__name__})", was_sent) from None


def json_of(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise Unreachable(f"{response.url.host} did not answer in JSON") from None
