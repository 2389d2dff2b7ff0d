"""Requests to X, and what its refusals mean."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import httpx

from tagtide.errors import PassingFault, TagtideError
from tagtide.settings.source import SourceSettings
from tagtide.sources import web
from tagtide.sources.feed import Link, token_of

# Expansions may be billed, so none is asked for.
_FIELDS = {"tweet.fields": "created_at,author_id,lang,entities,note_tweet,referenced_tweets"}
_RENAMED_FIELDS = {"post.fields": "created_at,author_id,lang,entities,note_post,referenced_posts"}
_OUT_OF_MONEY = (
    "usage-capped",
    "credits",
    "credits-depleted",
    "UsageCapExceeded",
    "SpendCapReached",
)


class StreamTaken(web.Busy):
    """Another program holds the token's filtered stream, or X still counts a dead connection."""


class Api:
    def __init__(self, source: SourceSettings) -> None:
        self._token, self._token_name = token_of(source), source.token_name
        self.client = web.client(source.servers[0], self._token)
        self._renamed: set[str] = set()

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> dict[str, Any]:
        with web.reaching("X"):
            response = self.client.request(method, path, params=_given(query), json=body)
        self._check(response)
        answer: dict[str, Any] = web.json_of(response)
        return answer

    def page(self, path: str, **query: Any) -> dict[str, Any]:
        with self.posts(path, web.TIMEOUT, **query) as response:
            response.read()
        answer: dict[str, Any] = web.json_of(response)
        # X may fail with status 200, which must not pass for a search that found nothing.
        if answer.get("errors") and not answer.keys() & {"data", "meta"}:
            problem = answer["errors"][0]
            said = f"X answered: {reason(problem)}"
            is_our_fault = "invalid" in f"{problem.get('type')} {problem.get('title')}".lower()
            raise web.Refused(said) if is_our_fault else web.Busy(said, 503)
        return answer

    @contextmanager
    def posts(self, path: str, silence: float, **query: Any) -> Iterator[httpx.Response]:
        """An answer with posts in it, yet to be read."""
        with web.reaching("X"):
            try:
                response = self._open(path, silence, query)
            except web.Refused as refusal:
                # X is renaming `tweet` to `post`, one endpoint at a time.
                if "tweet.fields" not in str(refusal):
                    raise
                self._renamed.add(path)
                response = self._open(path, silence, query)
            with closing(response):
                yield response

    def _open(self, path: str, silence: float, query: dict[str, Any]) -> httpx.Response:
        params = _given(query) | (_RENAMED_FIELDS if path in self._renamed else _FIELDS)
        timeout = httpx.Timeout(web.TIMEOUT, read=silence)
        request = self.client.build_request("GET", path, params=params, timeout=timeout)
        response = self.client.send(request, stream=True)
        self._check(response)
        return response

    def _check(self, response: httpx.Response) -> None:
        if response.is_success:
            return
        status = response.status_code
        response.read()
        try:
            problem = dict(response.json())
        except (ValueError, TypeError):
            problem = {}
        said = f"X answered {status}: {reason(problem)}".replace(self._token, "***")
        names = (str(problem.get("type")).rpartition("/")[2], problem.get("title"))
        if status == 402 or any(name in _OUT_OF_MONEY for name in names):
            raise TagtideError(f"{said}. Add credit or raise the cap in X's developer console.")
        if status == 401:
            raise TagtideError(f"{said}. Put the app's bearer token in {self._token_name}.")
        if problem.get("connection_issue") == "TooManyConnections":
            advice = "If no other program uses the token, run `tagtide source release`"
            raise StreamTaken(f"{said}. {advice}", status)
        if status in web.PASSING or status >= 500:
            reset = response.headers.get("x-rate-limit-reset", "")
            is_used_up = response.headers.get("x-rate-limit-remaining") == "0" and reset.isdigit()
            raise web.Busy(said, status, min(900, int(reset) - time.time()) if is_used_up else 0)
        raise web.Refused(said)


def _given(query: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in query.items() if value is not None}


def reason(problem: dict[str, Any]) -> str:
    """X's own words for a problem."""
    inner = [error.get("message") for error in problem.get("errors", []) if isinstance(error, dict)]
    parts = (
        problem.get("connection_issue") or problem.get("title"),
        problem.get("detail"),
        *problem.get("details", []),
        *inner,
    )
    return "; ".join(dict.fromkeys(str(part) for part in parts if part))[:500] or "no reason given"


def back_off(link: Link, fault: PassingFault) -> None:
    """Wait as X's guide to disconnections says."""
    if not isinstance(fault, web.Busy):
        link.fail(str(fault), min(16, 0.25 * link.failures))
    elif fault.status == 429:
        link.fail(str(fault), max(fault.wait, link.doubling(60, 960)))
    else:
        link.fail(str(fault), link.doubling(5, 320))
