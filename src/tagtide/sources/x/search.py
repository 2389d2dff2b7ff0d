"""X's recent search, as a source. Each request is paid for before it is sent."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import polars as pl

from tagtide.errors import PassingFault, TagtideError
from tagtide.posts import POST
from tagtide.readers.entries import ENTRY
from tagtide.sources import web
from tagtide.sources.x import syntax
from tagtide.sources.x.api import Api
from tagtide.sources.x.entries import from_page, posts_in
from tagtide.sources.x.ledger import Ledger
from tagtide.text import keywords_in
from tagtide.windows import Window

SMALLEST_PAGE, LARGEST_PAGE = 10, 100
REACH = timedelta(days=7) - timedelta(minutes=10)
"""How far back search goes, less time to finish paging."""
SLICE_POSTS = 20
_MOST_SLICES = 120
_SHORTEST_SLICE = 10


def strata(window: Window, count: int) -> list[Window]:
    """The window in up to `count` near-equal parts of whole seconds."""
    seconds = round(window.length.total_seconds())
    count = max(1, min(count, _MOST_SLICES, seconds // _SHORTEST_SLICE))
    edges = [window.start + timedelta(seconds=seconds * n // count) for n in range(count + 1)]
    return [Window(*pair) for pair in pairwise(edges)]


class Search:
    """Charges `window`, and buys at most `most` posts. Short of money, it gives fewer or none."""

    def __init__(self, api: Api, ledger: Ledger, purpose: str, window: Window, most: float) -> None:
        self._api, self._ledger, self._purpose, self._window = api, ledger, purpose, window
        self._left = most
        self._base = f"({ledger.source.sample_query or syntax.COMMON_WORDS}) -is:retweet"

    def page(
        self, query: str, span: Window, size: float, token: str | None = None
    ) -> tuple[pl.DataFrame, str | None] | None:
        """The newest matches, and the next page's token if there is one. None if unaffordable."""
        price = self._ledger.source.post_price
        size = int(min(size, LARGEST_PAGE, self._left, self._ledger.posts_left(self._window)))
        if size < SMALLEST_PAGE or not self._ledger.take(size * price, self._purpose, self._window):
            return None
        with self._refunding(size * price):
            answer = self._api.page(
                "/2/tweets/search/recent",
                query=query,
                max_results=size,
                next_token=token,
                **_times(span),
            )
        billed = len(answer.get("data", []))
        self._ledger.adjust((billed - size) * price, self._purpose, self._window)
        self._left -= billed
        entries = from_page(answer) if billed else ENTRY.to_frame()
        return entries, answer.get("meta", {}).get("next_token")

    def count(self, span: Window) -> int:
        """How many posts the sample stands for in the span."""
        price = self._ledger.source.request_price
        if not self._ledger.take(price, self._purpose, self._window):
            return 0
        with self._refunding(price):
            answer = self._api.call(
                "GET",
                "/2/tweets/counts/recent",
                query=self._base,
                granularity="day",
                **_times(span),
            )
        parts = answer.get("data", [])
        return sum(part.get("tweet_count", part.get("post_count", 0)) for part in parts)

    def slice(self, span: Window, rate: float, most: float) -> pl.DataFrame:
        """The posts just before a random moment of the span, weighted up to its count."""
        posts = POST.to_frame()
        can_buy = min(most, self._left, self._ledger.posts_left(self._window) - 1) >= SMALLEST_PAGE
        if total := can_buy and self.count(span):
            size = min(most, max(SMALLEST_PAGE, rate * total))
            chance = random.Random(f"{span.start} {self._base}")
            earliest = min(1, size / total)
            end = span.start + span.length * chance.uniform(earliest, 1)
            posts = self._newest(self._base, Window(span.start, end), size)
            if posts.is_empty():
                posts = self._newest(self._base, span, size)
        return posts.with_columns(weight=pl.lit(total / max(1, posts.height), pl.Float64))

    def sample(self, window: Window, rate: float) -> pl.DataFrame:
        parts = strata(window, int(rate * self.count(window)) // SLICE_POSTS)
        slices = [self.slice(part, rate, math.inf) for part in parts]
        return pl.concat(slices).sort("created_at", "id")

    def filter(self, window: Window, keywords: Sequence[str]) -> pl.DataFrame:
        found = [self._newest(query, window, math.inf) for query in syntax.queries(keywords)]
        posts = pl.concat([POST.to_frame(), *found]).unique("id").sort("created_at", "id")
        return posts.with_columns(keywords_in(posts, keywords))

    def draw(self, window: Window, wanted: Mapping[str, int], seed: int) -> pl.DataFrame:
        """X has no random order, so picks come from a page that ends at a random moment."""
        chance, picks = random.Random(seed), [POST.to_frame().with_columns(keyword=pl.lit(""))[:0]]
        for word, count in wanted.items():
            span = Window(window.start, window.end - window.length * chance.random())
            try:
                posts = self._newest(syntax.rule([word]), span, max(count, SMALLEST_PAGE))
            except web.Refused:
                continue
            except PassingFault:
                break
            if posts.height:
                rows = chance.choices(range(posts.height), k=count)
                picks.append(posts[rows].with_columns(keyword=pl.lit(word)))
        return pl.concat(picks)

    @contextmanager
    def _refunding(self, dollars: float) -> Iterator[None]:
        """Give back what was paid ahead for a request, but only if X surely did not serve it."""
        try:
            yield
        except TagtideError as fault:
            if not (isinstance(fault, web.Unreachable) and fault.was_sent):
                self._ledger.adjust(-dollars, self._purpose, self._window)
            raise

    def _newest(self, query: str, span: Window, most: float) -> pl.DataFrame:
        posts, token = POST.to_frame(), None
        try:
            while found := self.page(query, span, most - posts.height, token):
                entries, token = found
                posts = pl.concat([posts, posts_in(entries).select(*POST)])
                if not token:
                    break
        except PassingFault:
            # A sample can do with fewer, and starting again would buy the same pages twice.
            if posts.is_empty() or most == math.inf:
                raise
        return posts


def _times(span: Window) -> dict[str, str]:
    """X takes whole seconds, so the span is widened to them."""
    start = math.floor(span.start.timestamp())
    edges = {"start_time": start, "end_time": max(start + 1, math.ceil(span.end.timestamp()))}
    return {
        name: f"{datetime.fromtimestamp(edge, UTC):%Y-%m-%dT%H:%M:%SZ}"
        for name, edge in edges.items()
    }
