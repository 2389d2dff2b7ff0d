"""A run's days in the store: which there are, what they hold, and their posts."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tagtide.events.arrays import Ints
from tagtide.events.corpus import MOST_POSTS_READ, Corpus
from tagtide.events.volume import match_in_their_window, post_weights
from tagtide.settings.events import EventSettings
from tagtide.store import LIVE
from tagtide.store.session import query_text
from tagtide.store.steps import fingerprint
from tagtide.windows import Window
from tagtide.workspace import Workspace

_BATCH_POSTS, _BATCH_DAYS = 100_000, 31
_MOST_UNWATCHED = timedelta(hours=3)
_WHOLE = "created_at, tags, lang, chance, sample_weight, author, source, id, text, url"
# Hashes stand in for a huge day's bulky columns, which are fetched for few of its posts.
_HASHED = "created_at, tags, hash(source, id) as id"
_OFTEN_BLANK: dict[str, tuple[str, pl.DataType]] = {
    "lang": ("lang", pl.String()),
    "chance": ("chance", pl.Float64()),
    "sample_weight": ("sample_weight", pl.Float64()),
    "author": ("if(author is null, null, hash(author))", pl.UInt64()),
}


class Day(NamedTuple):
    """`evidence` changes when the day gains or loses a post or an outage.

    `is_watched` is false if so much of it lies outside the collection that growth would lie.
    """

    day: date
    span: Window
    posts: int
    incomplete: bool
    at_least: bool
    is_watched: bool
    evidence: str


class Scope(NamedTuple):
    """One topic of one run."""

    workspace: Workspace
    run: str
    topic: str

    def params(self, span: Window) -> dict[str, Any]:
        return {"run": self.run, "topic": self.topic, "since": span.start, "until": span.end}

    def select(self, columns: str, span: Window, rest: str = "", **params: Any) -> pl.DataFrame:
        """Query the span's posts."""
        sql = f"select {columns} from ({query_text('day_posts')}) {rest}"
        with self.workspace.store.read() as session:
            return session.frame(sql, **self.params(span), **params)


def first_kept_day(workspace: Workspace) -> date:
    """Earlier days have lost posts to `retention_days`, and keep the events that they had."""
    kept = workspace.settings().retention_days
    return workspace.today() - timedelta(kept - 1) if kept else date.min


def days_of_run(workspace: Workspace, run: str) -> list[date]:
    """The days on which a run has posts, and the empty ones in pauses of up to a month."""
    zone = workspace.settings().time_zone
    quarters = workspace.store.query("run_quarters", run=run)["quarter"]
    held = _local_days(quarters, zone).unique().sort().to_list()
    pauses = [(day, (following - day).days) for day, following in pairwise(held)]
    empty = [day + timedelta(n) for day, gap in pauses if gap <= 31 for n in range(1, gap)]
    return sorted([*held, *empty])


def survey(scope: Scope, days: Sequence[date]) -> list[Day]:
    """What the store holds for each day, in order, without reading its posts."""
    if not days:
        return []
    zone = scope.workspace.settings().time_zone
    spans = {day: Window.of_day(day, zone) for day in sorted(set(days))}
    whole = Window(spans[min(days)].start, spans[max(days)].end)
    # Every time zone's days begin on a quarter of an hour.
    quarters = scope.select(
        "epoch_us(created_at) // 900000000 as quarter, count(*) as posts, "
        "bit_xor(hash(source, id, chance, sample_weight)) as mark",
        whole,
        "group by quarter",
    )
    held = quarters.group_by(day=_local_days(quarters["quarter"], zone)).agg(
        pl.col("posts").sum(), pl.col("mark").bitwise_xor()
    )
    tallies = {day: (posts, mark) for day, posts, mark in held.rows()}
    blind = scope.workspace.store.query("day_coverage", **scope.params(whole))
    with scope.workspace.store.read() as session:
        [(began, ended)] = session.apply("watched_span", run=scope.run, topic=scope.topic)
    now, found = datetime.now(UTC), []
    for day, span in spans.items():
        posts, mark = tallies.get(day, (0, 0))
        ends_later = (pl.col("until") > span.start) | (pl.col("since") == span.start)
        overlapping = blind.filter(ends_later, pl.col("since") < span.end)
        is_gap = overlapping["is_gap"]
        lost = [Window(*outage) for outage in overlapping.filter("is_gap")["since", "until"].rows()]
        if began and ended:
            lost += [Window(span.start, began), Window(ended, span.end)]
        unwatched = sum((part.length for part in span.covered_by(lost)), timedelta())
        is_watched = unwatched <= _MOST_UNWATCHED
        incomplete = is_gap.any() or (scope.run == LIVE and span.end > now)
        at_least = incomplete or not is_gap.is_empty()
        evidence = fingerprint(span.start, posts, mark, incomplete, at_least, is_watched)
        found.append(Day(day, span, posts, incomplete, at_least, is_watched, evidence))
    return found


def stale_days(scope: Scope, days: Sequence[date], method: str | None) -> list[Day]:
    """The days that are missing, have changed, or were not grouped by the `method` asked for."""
    with scope.workspace.store.read() as session:
        stored = session.rows(
            "select day, evidence from days where run = $run and topic = $topic "
            "and method = coalesce($method, method)",
            run=scope.run,
            topic=scope.topic,
            method=method,
        )
    evidence = dict(stored)
    return [day for day in survey(scope, days) if evidence.get(day.day) != day.evidence]


def _local_days(quarters: pl.Series, zone: str) -> pl.Series:
    moments = (quarters * 900_000_000).cast(pl.Datetime("us", "UTC"))
    return moments.dt.convert_time_zone(zone).dt.date()


class Batch:
    """Days that follow one another, whose posts are read once, and only if a step needs them."""

    def __init__(self, scope: Scope, days: Sequence[Day], settings: EventSettings) -> None:
        self.scope, self.days, self.settings = scope, days, settings
        self._span = Window(days[0].span.start, days[-1].span.end)
        self._is_huge = days[0].posts > MOST_POSTS_READ
        self._corpora: dict[date, Corpus] = {}

    def __str__(self) -> str:
        last = f" to {self.days[-1].day}" if len(self.days) > 1 else ""
        return f"{self.scope.topic} {self.days[0].day}{last}"

    def corpus(self, day: Day) -> Corpus:
        if day.day not in self._corpora:
            if self._is_huge:
                corpus: Corpus = _HugeDay(self.scope, day.span, self._posts, self.settings)
            else:
                first, end = self._posts["created_at"].search_sorted(
                    pl.Series([day.span.start, day.span.end]), side="left"
                )
                corpus = Corpus(self._posts[first:end], self.settings)
            if corpus.posts["sample_weight"].count() or corpus.posts["chance"].count():
                corpus.posts = corpus.posts.with_columns(post_weights(corpus.posts))
            self._corpora[day.day] = corpus
        return self._corpora[day.day]

    @cached_property
    def _posts(self) -> pl.DataFrame:
        if self._is_huge:
            posts = _read_huge_day(self.scope, self._span)
            corpus: Corpus = _HugeDay(self.scope, self._span, posts, self.settings)
        else:
            posts = self.scope.select(_WHOLE, self._span, "order by created_at, source, id")
            corpus = Corpus(posts, self.settings)
        keywords = self.scope.workspace.store.query(
            "paced_keywords", **self.scope.params(self._span)
        )
        was_paced = np.zeros(posts.height, np.bool_)
        if not keywords.is_empty():
            rows = np.flatnonzero(posts["chance"].is_null() & posts["sample_weight"].is_not_null())
            sampled = corpus.details(rows, "created_at", "text", "tags")
            was_paced[rows] = match_in_their_window(sampled, keywords)
        return posts.with_columns(was_paced=pl.Series(was_paced))


def _read_huge_day(scope: Scope, span: Window) -> pl.DataFrame:
    """Columns that hold nothing are not fetched: on a firehose day they would take 2 GB."""
    counts = scope.select(", ".join(f"count({name}) as {name}" for name in _OFTEN_BLANK), span)
    fetched = [f"{sql} as {name}" for name, (sql, _) in _OFTEN_BLANK.items() if counts[name][0]]
    posts = scope.select(", ".join([_HASHED, *fetched]), span)
    return posts.with_columns(
        pl.lit(None, kind).alias(name)
        for name, (_, kind) in _OFTEN_BLANK.items()
        if name not in posts
    )


class _HugeDay(Corpus):
    def __init__(
        self, scope: Scope, span: Window, posts: pl.DataFrame, settings: EventSettings
    ) -> None:
        super().__init__(posts, settings)
        self._scope, self._span = scope, span

    def details(self, rows: Ints, *columns: str) -> pl.DataFrame:
        wanted = pl.DataFrame({"mark": self.posts["id"].gather(rows)})
        found = self._scope.select(
            f"hash(source, id) as mark, {', '.join(columns)}",
            self._span,
            "semi join wanted on hash(source, id) = wanted.mark",
            wanted=wanted,
        )
        return wanted.join(found, on="mark", how="left", maintain_order="left").drop("mark")


def batches(scope: Scope, days: Sequence[Day], settings: EventSettings) -> Iterator[Batch]:
    """Small days go together, to share the cost of a transaction. A large one goes alone."""
    held: list[Day] = []
    for day in days:
        is_full = len(held) == _BATCH_DAYS or sum(d.posts for d in (*held, day)) > _BATCH_POSTS
        if held and (is_full or held[-1].span.end != day.span.start):
            yield Batch(scope, held, settings)
            held = []
        held.append(day)
    if held:
        yield Batch(scope, held, settings)
