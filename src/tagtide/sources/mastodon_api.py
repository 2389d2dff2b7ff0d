"""Requests to a Mastodon server, and what its refusals mean."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote, urlsplit

import polars as pl

from tagtide.errors import TagtideError
from tagtide.readers import messages
from tagtide.settings.source import SourceSettings
from tagtide.sources import web
from tagtide.sources.feed import token_of
from tagtide.sources.socket import NotUpgraded, Socket

_TIMELINE_PAGE, _LOOK_UP_PAGE = 40, 20
_RATE_LIMIT_SECONDS = 300


class Server:
    def __init__(self, source: SourceSettings) -> None:
        self.url = source.servers[0]
        self._token, self._token_name = token_of(source), source.token_name
        self._client = web.client(self.url, self._token)

    def configuration(self) -> dict[str, Any]:
        try:
            instance = self._get("/api/v2/instance")
        except web.Refused as refusal:
            raise TagtideError(
                f"{refusal} when asked what it offers. Give `tagtide source add mastodon --url` "
                "the address of a server that runs Mastodon 4 or later."
            ) from None
        return dict(instance.get("configuration") or {}) if isinstance(instance, dict) else {}

    def timeline(self, name: str, after: str) -> pl.DataFrame:
        """The next page of a feed or a `#tag`, oldest first."""
        path = f"tag/{quote(name[1:], safe='')}" if name.startswith("#") else "public"
        local = {"local": "true"} if name == "public:local" else {}
        query = {"min_id": after, "limit": _TIMELINE_PAGE, **local}
        return _entries(self._statuses(f"/api/v1/timelines/{path}", **query)[::-1])

    def look_up(self, ids: Sequence[str]) -> tuple[list[str], pl.DataFrame]:
        """The ids whose posts are gone, and the others' posts as they stand now."""
        asked: list[str] = []
        statuses: list[dict[str, Any]] = []
        # A server before 4.3 has no such call, and a busy one is asked again tomorrow.
        with suppress(web.Refused, web.Busy):
            for start in range(0, len(ids), _LOOK_UP_PAGE):
                page = ids[start : start + _LOOK_UP_PAGE]
                statuses += self._statuses("/api/v1/statuses", **{"id[]": page})
                asked += page
        entries = _entries(statuses)
        there = {status["id"] for status in statuses} - set(entries.filter(kind="private")["id"])
        return [id_ for id_ in asked if id_ not in there], entries.filter(kind="post")

    def connect(self, configuration: dict[str, Any]) -> Socket:
        base = (configuration.get("urls") or {}).get("streaming") or self.url
        # The token never travels less safely than it does to the server that the user named.
        scheme = "wss" if self.url.startswith("https") or base.startswith("wss") else "ws"
        address = f"{scheme}://{urlsplit(base).netloc}/api/v1/streaming"
        try:
            return Socket(address, {"Authorization": f"Bearer {self._token}"})
        except NotUpgraded as refusal:
            self.check(refusal.status)
            raise

    def check(self, status: int, reset: str = "") -> None:
        said = f"{self.url} answered {status}"
        if status == 401:
            raise TagtideError(
                f"{said}. Put a user's token with the scope read:statuses in {self._token_name}."
            )
        if status in web.PASSING or status >= 500:
            raise web.Busy(said, status, seconds_until(reset) if status == 429 else 0)
        if status >= 300:
            raise web.Refused(said)

    def _get(self, path: str, **query: Any) -> Any:
        with web.reaching(self.url):
            response = self._client.get(path, params=query)
        self.check(response.status_code, response.headers.get("x-ratelimit-reset", ""))
        return web.json_of(response)

    def _statuses(self, path: str, **query: Any) -> list[dict[str, Any]]:
        """Any other answer must not pass for an empty list, which means that posts are gone."""
        page = self._get(path, **query)
        if isinstance(page, list) and all(isinstance(s, dict) and "id" in s for s in page):
            return page
        raise web.Refused(f"{self.url} gave no list of posts")


def open_feeds(configuration: dict[str, Any]) -> list[str]:
    """The feeds that are switched on, widest first. One that is off still connects."""
    access = configuration.get("timelines_access") or {}

    def is_on(feeds: str, origin: str) -> bool:
        return bool(access.get(feeds, {}).get(origin) != "disabled")

    switches = {
        "public": is_on("live_feeds", "remote"),
        "public:local": is_on("live_feeds", "local"),
        "hashtag": is_on("hashtag_feeds", "remote") or is_on("hashtag_feeds", "local"),
    }
    return [name for name, is_open in switches.items() if is_open]


def seconds_until(reset: str) -> float:
    """Mastodon gives a rate limit's end as a date, and GoToSocial as Unix seconds."""
    try:
        end = float(reset) if reset.isdigit() else datetime.fromisoformat(reset).timestamp()
    except ValueError:
        return 0
    return min(_RATE_LIMIT_SECONDS, end - time.time())


def _entries(statuses: list[dict[str, Any]]) -> pl.DataFrame:
    return messages.mastodon([json.dumps(status) for status in statuses])
