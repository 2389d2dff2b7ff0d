"""Sampling X a part of the window at a time, from its 1% stream or by search."""

import random
from datetime import datetime

import polars as pl

from tagtide.collector.books import Books
from tagtide.errors import TagtideError
from tagtide.sampling import draw_sample
from tagtide.sampling.samplers import STEPS
from tagtide.settings import Sampling
from tagtide.sources import web
from tagtide.sources.feed import Arrivals, now
from tagtide.sources.x import stream
from tagtide.sources.x.api import Api
from tagtide.sources.x.entries import from_stream, posts_in
from tagtide.sources.x.ledger import Ledger
from tagtide.sources.x.search import REACH, SLICE_POSTS, SMALLEST_PAGE, Search, strata
from tagtide.windows import Window

# Each step of a walk buys a whole page, and a walk needs a page of seeds.
_WALK_COST = (1 + STEPS * SMALLEST_PAGE) / (1 + STEPS)
FEWEST_FOR_WALK = 1_200
_SPELL_POSTS = 250
_STREAM_RATE = 0.01


class Samples:
    def __init__(self, api: Api, ledger: Ledger, books: Books, until: datetime) -> None:
        self._api, self._ledger, self._books = api, ledger, books
        self.until = until
        """Everything before this has been sampled."""
        self._spell: stream.Stream | None = None
        self._tried: Window | None = None

    def posts_due(self, window: Window) -> int:
        """How many of the window's posts are still to be bought, which tracking must leave."""
        share = min(1, max(0, (window.end - self.until) / window.length))
        return round(self._books.tally(window).plan.sampling.max_posts * share * 1.05)

    def step(self, searchable: datetime) -> Arrivals | None:
        """Sample the next part, if its time has come."""
        self.until = max(self.until, now() - REACH)
        if self.until > now() or self.until >= self._ledger.ends:
            return None
        window = self._books.window(self.until)
        sampling = self._books.tally(window).plan.sampling
        part = self._part(window, sampling)
        most = sampling.max_posts * (part.length / window.length)
        if self._spell:
            return self.finish() if self._spell.is_over() or now() >= part.end else None
        if self._is_spell_due(part, sampling) and (room := self._ledger.posts_left(window)) > 0:
            self._tried = part
            # The rest goes on the posts in flight when the spell ends.
            most = max(1, 0.8 * min(most, room))
            self._spell = stream.Stream(self._api, self._ledger, stream.SAMPLED, window, most)
        if self._spell or part.end > searchable:
            return None
        search = Search(self._api, self._ledger, "sampling", window, most)
        try:
            sample = _searched(search, part, sampling, most)
        except web.Refused as refusal:
            raise TagtideError(
                f"X cannot be sampled. {refusal}. Mend `source.sample_query` in tagtide.toml, or "
                "sample elsewhere with `tagtide source add bluesky --for-sampling`."
            ) from None
        self.until = part.end
        return Arrivals(sample=sample)

    def finish(self) -> Arrivals | None:
        """End the spell on the sample stream. If it brought nothing, search takes its part."""
        spell, part, self._spell = self._spell, self._tried, None
        if not spell or not part:
            return None
        spell.close()
        lines, _ = spell.take()
        if not (lines and spell.heard_at and spell.opened_at):
            return None
        weight = part.length / (spell.heard_at - spell.opened_at) / _STREAM_RATE
        posts = posts_in(from_stream(lines)).filter(pl.col("repost_of").is_null())
        self.until = part.end
        return Arrivals(sample=posts.with_columns(weight=weight))

    def _part(self, window: Window, sampling: Sampling) -> Window:
        size = _SPELL_POSTS if self._ledger.source.sample_stream else SLICE_POSTS
        parts = strata(window, 1 if _walks(sampling) else sampling.max_posts // size)
        return Window(self.until, next(part.end for part in parts if part.end > self.until))

    def _is_spell_due(self, part: Window, sampling: Sampling) -> bool:
        moment = part.start + part.length * random.Random(str(part.start)).uniform(0, 0.8)
        return (
            self._ledger.source.sample_stream
            and not _walks(sampling)
            and self._tried != part
            and moment <= now() < part.end
            and stream.is_affordable(self._ledger)
        )


def _searched(search: Search, part: Window, sampling: Sampling, most: float) -> pl.DataFrame:
    if not _walks(sampling):
        return search.slice(part, sampling.rate, most)
    rate = min(sampling.rate, most / max(1, search.count(part)) / _WALK_COST)
    return draw_sample(search, part, sampling.model_copy(update={"rate": rate}))


def _walks(sampling: Sampling) -> bool:
    return sampling.sampler != "uniform" and sampling.max_posts >= FEWEST_FOR_WALK
