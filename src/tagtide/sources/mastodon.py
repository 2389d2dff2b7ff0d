"""A Mastodon server's streams. They have no replay, so its timelines fill what was missed."""

import json
import re
import time
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

import polars as pl
from pydantic import BaseModel

from tagtide.errors import PassingFault, TagtideError
from tagtide.readers import messages
from tagtide.settings.source import SourceSettings
from tagtide.sources import web
from tagtide.sources.feed import Arrivals, Gap, now
from tagtide.sources.mastodon_api import Server, open_feeds
from tagtide.sources.socket import Socket, SocketFeed

REACH = timedelta(hours=36)
"""A longer outage is not refilled: at 300 requests in five minutes it could take days."""
SILENCE_SECONDS = 300.0
LAG = timedelta(seconds=5)
"""How long a post may take to reach the stream, and a subscription to take hold."""
_OVERLAP = timedelta(seconds=2 * SILENCE_SECONDS)
# Quotes inside the payload are escaped, so only the frame's own field can match.
_FROM_HASHTAG = r'"stream":\s*\[\s*"hashtag'


class Cursor(BaseModel):
    covered: datetime
    newest: str
    """The highest id that the stream brought."""
    read_to: dict[str, str] = {}
    """For each timeline, the highest id that a refill brought."""


class MastodonFeed(SocketFeed[Cursor]):
    """After each connect, the timelines are read forward from the last post, then the socket."""

    def __init__(
        self,
        source: SourceSettings,
        tags: Callable[[], Sequence[str]],
        since: datetime,
        cursor: dict[str, Any],
    ) -> None:
        super().__init__(
            Cursor(**cursor) if cursor else Cursor(covered=since, newest=_id_at(since))
        )
        self._server, self._feed, self._tags = Server(source), source.feed, tags
        self._subscribed: set[str] = set()
        self._behind: list[str] = []
        self._joined_at = now()
        self._is_short = False

    def read(self, before: datetime) -> Arrivals:
        if not self.link.is_due():
            self.link.pause()
            return Arrivals()
        try:
            if not self._socket:
                return self._connect()
            if self._behind:
                return self._refill(self._behind[-1])
            self._subscribe(self._socket)
            return self._receive(self._socket)
        except PassingFault as fault:
            # A refill keeps its socket through a rate limit, or it would have to start again.
            if not self._behind:
                self.close()
            wait = fault.wait if isinstance(fault, web.Busy) else 0
            self.link.fail(str(fault), max(wait, self.link.doubling(0.5, 60)))
            return Arrivals()

    def _connect(self) -> Arrivals:
        configuration, cursor = self._server.configuration(), self._cursor
        if self._feed not in open_feeds(configuration):
            raise TagtideError(
                f"{self._server.url} has switched off its {self._feed} feed. "
                "Run `tagtide source add mastodon` again to use what it still offers."
            )
        self._socket, self._subscribed = self._server.connect(configuration), set()
        self._heard_at, self._is_short = time.monotonic(), False
        self._subscribe(self._socket)
        self._joined_at, self._behind = now() + LAG, sorted(self._subscribed)
        arrivals, oldest = Arrivals(), now() - REACH
        if cursor.covered < oldest:
            arrivals.gaps = [Gap(cursor.covered, oldest, "too long ago to refill", False)]
            cursor.covered = oldest
        # On a quiet feed the last post may be weeks old.
        start = _highest(cursor.newest, _id_at(cursor.covered - _OVERLAP))
        cursor.read_to = {n: _highest(start, cursor.read_to.get(n, "")) for n in self._behind}
        return arrivals

    def _subscribe(self, socket: Socket) -> None:
        """New streams first, so that no moment is without both."""
        wanted = {f"#{tag}" for tag in self._tags()} | ({self._feed} - {"hashtag"})
        for name in sorted(wanted - self._subscribed):
            socket.send(_order("subscribe", name))
        for name in sorted(self._subscribed - wanted):
            socket.send(_order("unsubscribe", name))
        self._subscribed = wanted

    def _refill(self, name: str) -> Arrivals:
        cursor, start = self._cursor, self._cursor.read_to[name]
        try:
            page = self._server.timeline(name, after=start)
        except web.Refused as refusal:
            self._behind.pop()
            gap = Gap(cursor.covered, now(), f"a refill failed: {refusal}", False)
            gaps, self._is_short = [] if self._is_short else [gap], True
            return Arrivals(gaps=gaps)
        cursor.read_to[name] = _highest(start, *page["id"].drop_nulls())
        # Filters thin a page out, so only an empty one ends a timeline. A busy one never runs
        # out, and ends where the socket holds the same posts. One post's time may be wrong.
        if cursor.read_to[name] == start or (page["created_at"] >= self._joined_at).all():
            self._behind.pop()
        page = self._tidied(page.filter(pl.col("created_at") >= cursor.covered - _OVERLAP))
        return Arrivals(filtered=page) if name.startswith("#") else Arrivals(stream=page)

    def _receive(self, socket: Socket) -> Arrivals:
        if socket.ended:
            raise web.Unreachable(socket.ended)
        cursor, arrivals = self._cursor, Arrivals()
        if lines := socket.receive():
            entries = self._tidied(messages.mastodon(lines))
            for line in entries.filter(kind="other")["line"]:
                self._check(lines[line])
            by_tag = pl.Series(lines).str.contains(_FROM_HASHTAG).gather(entries["line"])
            arrivals.filtered, arrivals.stream = entries.filter(by_tag), entries.filter(~by_tag)
            if len(ids := entries.filter(kind="post", is_edit=False)["id"]):
                cursor.newest, self._heard_at = _highest(cursor.newest, *ids), time.monotonic()
        # A refusal to subscribe comes before the answer to a ping, so only that ends an outage.
        if socket.heard_at:
            outages = self.link.mend()
            arrivals.gaps = [] if self._is_short else outages
            arrivals.position = cursor.covered = max(cursor.covered, socket.heard_at - LAG)
        if time.monotonic() - self._heard_at > SILENCE_SECONDS:
            # A stream can stay open and deliver nothing. Reconnecting checks the timelines.
            self.close()
        return arrivals

    def _check(self, frame: str) -> None:
        """A subscription that is refused leaves the socket open, and silent."""
        with suppress(KeyError, TypeError, ValueError):
            problem = json.loads(frame)
            cause = f"{self._server.url} refused a stream: {str(problem['error'])[:200]}"
            if problem.get("status") == 401:
                self._server.check(401)
            raise web.Unreachable(cause)

    def _tidied(self, entries: pl.DataFrame) -> pl.DataFrame:
        """The author's server may set a wrong time, and ours strips the accents from tags."""
        accented = {_unaccented(tag): tag for tag in self._tags() if _unaccented(tag) != tag}
        tags = pl.col("tags")
        if accented:
            respelt = tags.list.eval(pl.element().replace(accented))
            tags = tags.list.concat(respelt).list.unique(maintain_order=True)
        return entries.with_columns(tags, pl.col("created_at").clip(upper_bound=now()))


def _order(action: str, name: str) -> str:
    stream = {"stream": "hashtag", "tag": name[1:]} if name.startswith("#") else {"stream": name}
    return json.dumps({"type": action, **stream})


def _id_at(moment: datetime) -> str:
    """Mastodon's ids begin with their time. Other software's real ids sort above these."""
    return str(int(moment.timestamp() * 1000) << 16)


def _highest(*ids: str) -> str:
    return max(ids, key=lambda id_: (len(id_), id_))


def _unaccented(tag: str) -> str:
    bare = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", tag))
    return unicodedata.normalize("NFC", bare)
