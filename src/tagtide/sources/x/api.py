"""Requests to X, and what its refusals mean."""

import time
from typing import Any

import httpx

from tagtide.errors import PassingFault, TagtideError
from tagtide.settings.source import SourceSettings
from tagtide.sources import web
from tagtide.sources.feed import Link, token_of

# Expansions may be billed, so none is asked for.
FIELDS = {"tweet.fields": "created_at,author_id,lang,entities,note_tweet,referenced_tweets"}
_RENAMED_FIELDS = {"post.fields": "created_at,author_id,lang,entities,note_post,referenced_posts"}
_OUT_OF_MONEY = (
    "usage-capped",
    "credits",
    "credits-depleted",
    "UsageCapExceeded",
    "SpendCapReached",
)


class Api:
    def __init__(self, source: SourceSettings) -> None:
        self._token, self._token_name = token_of(source), source.token_name
        self.client = web.client(source.servers[0], self._token)
        self._fields = FIELDS

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> dict[str, Any]:
        params = {name: value for name, value in query.items() if value is not None}
        with web.reaching("X"):
            response = self.client.request(method, path, params=params, json=body)
        self.check(response)
        answer: dict[str, Any] = web.json_of(response)
        return answer

    def posts(self, path: str, **query: Any) -> dict[str, Any]:
        """Get a page of posts. X is renaming `tweet` to `post`, so either spelling may be due."""
        try:
            return self.call("GET", path, **query, **self._fields)
        except web.Refused as refusal:
            if self._fields is _RENAMED_FIELDS or "tweet.fields" not in str(refusal):
                raise
        self._fields = _RENAMED_FIELDS
        return self.posts(path, **query)

    def check(self, response: httpx.Response) -> None:
        if response.is_success:
            return
        status = response.status_code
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
            said += ". If no other program uses the token, run `tagtide source release`"
        if status in (408, 409, 429) or status >= 500:
            reset = response.headers.get("x-rate-limit-reset", "")
            is_used_up = response.headers.get("x-rate-limit-remaining") == "0" and reset.isdigit()
            raise web.Busy(said, status, min(900, int(reset) - time.time()) if is_used_up else 0)
        raise web.Refused(said, status)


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
