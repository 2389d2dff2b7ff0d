"""One Mastodon server's public feed and hashtag streams."""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote, urlsplit

import httpx
import polars as pl
from pydantic import BaseModel

from tagtide.errors import PassingFault, TagtideError
from tagtide.readers import messages
from tagtide.settings.source import SourceSettings
from tagtide.sources import feed, web
from tagtide.sources.feed import Arrivals, Gap, Link, now, token_of
from tagtide.sources.socket import NotUpgraded, Socket

PAGE = 40
REACH = timedelta(hours=36)
"""A longer outage is not refilled: at 300 requests in five minutes it could take days."""
_LOOK_UP_PAGE = 20
_LAG_SECONDS = 5
_SILENCE_SECONDS = 300


class Server:
    """The REST API."""

    def __init__(self, source: SourceSettings) -> None:
        self.url, self.token, self._token_name = (
            source.servers[0],
            token_of(source),
            source.token_name,
        )
        self.client = web.client(self.url, self.token)

    def get(self, path: str, **query: Any) -> Any:
        with web.reaching(self.url):
            response = self.client.get(path, params=query)
        self.check(response.status_code, _seconds_to_reset(response.headers))
        return web.json_of(response)

    def check(self, status: int, wait: float = 0) -> None:
        said = f"{self.url} answered {status}"
        if status == 401:
            raise TagtideError(
                f"{said}. Put a user's token with the scope read:statuses in {self._token_name}."
            )
        if status in (408, 429) or status >= 500:
            raise web.Busy(said, status, wait if status == 429 else 0)
        if status >= 300:
            raise web.Refused(said, status)

    def configuration(self) -> dict[str, Any]:
        instance = self.get("/api/v2/instance")
        return dict(instance.get("configuration") or {}) if isinstance(instance, dict) else {}

    def open_feeds(self, configuration: dict[str, Any]) -> list[str]:
        """The feeds that are switched on, widest first. One that is off still connects."""
        access = configuration.get("timelines_access", {})

        def is_on(feeds: str, origin: str) -> bool:
            return bool(access.get(feeds, {}).get(origin) != "disabled")

        switches = {
            "public": is_on("live_feeds", "remote"),
            "public:local": is_on("live_feeds", "local"),
            "hashtag": is_on("hashtag_feeds", "remote") or is_on("hashtag_feeds", "local"),
        }
        return [name for name, is_open in switches.items() if is_open]

    def look_up(self, ids: Sequence[str]) -> tuple[list[str], pl.DataFrame]:
        """The ids whose posts are gone, and the others' posts as they stand now."""
        asked: list[str] = []
        statuses: list[str] = []
        # A server before 4.3 has no such call, and a busy one is asked again tomorrow.
        with suppress(web.Refused, web.Busy):
            for start in range(0, len(ids), _LOOK_UP_PAGE):
                page = ids[start : start + _LOOK_UP_PAGE]
                statuses += map(json.dumps, self.get("/api/v1/statuses", **{"id[]": page}))
                asked += page
        entries = messages.mastodon(statuses)
        there = set(entries.filter(pl.col("kind") != "private")["id"])
        return [id_ for id_ in asked if id_ not in there], entries.filter(kind="post")

    def connect(self, configuration: dict[str, Any]) -> Socket:
        base = configuration.get("urls", {}).get("streaming") or self.url
        host = urlsplit(base).netloc
        # The token never travels less safely than it does to the server that the user named.
        scheme = "wss" if self.url.startswith("https") or base.startswith("wss") else "ws"
        try:
            return Socket(
                f"{scheme}://{host}/api/v1/streaming", {"Authorization": f"Bearer {self.token}"}
            )
        except NotUpgraded as refusal:
            self.check(refusal.status)
            raise


class Cursor(BaseModel):
    covered: datetime
    newest: str | None = None
    """The id of the last post that the stream brought."""
    behind: dict[str, str] = {}
    """The timelines that are being refilled, each with the id to go on from."""


class MastodonFeed:
    """After each connect, the timelines are read forward from the last post, then the socket."""

    def __init__(
        self,
        source: SourceSettings,
        tags: Callable[[], Sequence[str]],
        since: datetime,
        cursor: dict[str, Any],
    ) -> None:
        self.link = Link()
        self._server, self._feed, self._tags = Server(source), source.feed, tags
        self._cursor = Cursor(**(cursor or {"covered": since}))
        self._socket: Socket | None = None
        self._subscribed: set[str] = set()
        self._heard_at = time.monotonic()
        self._joined_at = now()
        self._is_short = False

    @property
    def fault(self) -> str | None:
        return self.link.fault

    def cursor(self) -> dict[str, Any]:
        return self._cursor.model_dump(mode="json")

    def close(self, for_good: bool = False) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def read(self, before: datetime) -> Arrivals:
        if not self.link.is_due():
            self.link.pause()
            return Arrivals()
        try:
            if not self._socket:
                return self._connect()
            if self._cursor.behind:
                return self._refill()
            self._subscribe(self._socket)
            return self._receive(self._socket)
        except PassingFault as fault:
            wait = fault.wait if isinstance(fault, web.Busy) else 0
            self.close()
            self.link.fail(str(fault), max(wait, self.link.doubling(0.5, 60)))
            return Arrivals()

    def _connect(self) -> Arrivals:
        configuration, cursor = self._server.configuration(), self._cursor
        if self._feed not in self._server.open_feeds(configuration):
            raise TagtideError(
                f"{self._server.url} has switched off its {self._feed} feed. "
                "Run `tagtide source add mastodon` again to use what it still offers."
            )
        self._socket, self._subscribed = self._server.connect(configuration), set()
        self._heard_at, self._is_short = time.monotonic(), False
        self._subscribe(self._socket)
        self._joined_at = now() + _lag()
        arrivals, oldest = Arrivals(), now() - REACH
        if cursor.covered < oldest:
            arrivals.gaps = [Gap(cursor.covered, oldest, "too long ago to refill", False)]
            cursor.covered, cursor.newest, cursor.behind = oldest, None, {}
        # Mastodon's ids begin with their time, which serves until a real one has been seen.
        start = cursor.newest or str(int(cursor.covered.timestamp() * 1000) << 16)
        cursor.behind = {name: cursor.behind.get(name, start) for name in sorted(self._subscribed)}
        return arrivals

    def _subscribe(self, socket: Socket) -> None:
        """New streams first, so that no moment is without both."""
        wanted = {f"#{tag}" for tag in self._tags()} | ({self._feed} - {"hashtag"})
        changes = (
            ("subscribe", wanted - self._subscribed),
            ("unsubscribe", self._subscribed - wanted),
        )
        for action, names in changes:
            for name in sorted(names):
                stream = (
                    {"stream": "hashtag", "tag": name[1:]} if name[0] == "#" else {"stream": name}
                )
                socket.send(json.dumps({"type": action, **stream}))
        self._subscribed = wanted

    def _refill(self) -> Arrivals:
        cursor, arrivals = self._cursor, Arrivals()
        name, start = next(reversed(cursor.behind.items()))
        is_tag = name.startswith("#")
        path = f"tag/{quote(name[1:], safe='')}" if is_tag else "public"
        local = {"local": "true"} if name == "public:local" else {}
        try:
            page = self._server.get(f"/api/v1/timelines/{path}", min_id=start, limit=PAGE, **local)
        except web.Refused as refusal:
            page = []
            if not self._is_short:
                arrivals.gaps = [Gap(cursor.covered, now(), f"{refusal} to a refill", False)]
            self._is_short = True
        # Filters thin a page out, so only an empty one ends the timeline.
        entries = (
            messages.mastodon([json.dumps(status) for status in reversed(page)]) if page else None
        )
        if entries is None or (newest := _highest(entries["id"], start)) == start:
            del cursor.behind[name]
            return arrivals
        cursor.behind[name] = newest
        # A busy timeline never runs out. From here on, the socket holds the same posts.
        if (entries["created_at"] >= self._joined_at).any():
            del cursor.behind[name]
        entries = entries.with_columns(_time_up_to_now())
        entries = entries.filter(pl.col("created_at") >= cursor.covered - timedelta(minutes=10))
        arrivals.filtered, arrivals.stream = (entries, None) if is_tag else (None, entries)
        return arrivals

    def _receive(self, socket: Socket) -> Arrivals:
        if socket.ended:
            raise web.Unreachable(socket.ended)
        lines, cursor, arrivals = socket.receive(), self._cursor, Arrivals()
        outages = self.link.mend()
        arrivals.gaps = [] if self._is_short else outages
        by_tag = [line for line in lines if _is_from_hashtag(line)]
        if by_tag:
            arrivals.filtered = self._entries(by_tag)
        if public := [line for line in lines if not _is_from_hashtag(line)]:
            arrivals.stream = self._entries(public)
        if socket.heard_at:
            arrivals.position = cursor.covered = max(cursor.covered, socket.heard_at - _lag())
        if time.monotonic() - self._heard_at > _SILENCE_SECONDS * feed.SECOND:
            # A stream can stay open and deliver nothing. Reconnecting checks the timelines.
            self.close()
        return arrivals

    def _entries(self, lines: list[str]) -> pl.DataFrame:
        entries = messages.mastodon(lines).with_columns(_time_up_to_now())
        if not (posts := entries.filter(kind="post", is_edit=False)).is_empty():
            self._cursor.newest = posts["id"][-1]
            self._heard_at = time.monotonic()
        return entries


def _lag() -> timedelta:
    """How long a post may take to reach the stream, and a subscription to take hold."""
    return timedelta(seconds=max(0.5, _LAG_SECONDS * feed.SECOND))


def _time_up_to_now() -> pl.Expr:
    """The author's server sets a post's time, and may be wrong."""
    return pl.col("created_at").clip(upper_bound=now())


def _highest(ids: pl.Series, least: str) -> str:
    """Ids sort by length, then as text."""
    return max([least, *ids.drop_nulls()], key=lambda id_: (len(id_), id_))


def _is_from_hashtag(line: str) -> bool:
    # Quotes inside the payload are escaped, so only the frame's own field can match.
    return '"stream":["hashtag' in line.replace(" ", "")


def _seconds_to_reset(headers: httpx.Headers) -> float:
    reset = headers.get("x-ratelimit-reset", "")
    try:
        moment = datetime.fromisoformat(reset).astimezone(UTC)
    except ValueError:
        return 0
    return min(300, (moment - now()).total_seconds())
