"""From what a feed brought to the inbox's rows: sampled, matched and paced, window by window."""

from collections.abc import Iterator

import polars as pl

from tagtide.collector import inbox
from tagtide.collector.books import Books
from tagtide.collector.sampling import draw
from tagtide.plan import TopicPlan
from tagtide.settings.source import SourceSettings
from tagtide.sources.feed import Arrivals, Gap, joined
from tagtide.text import keywords_in
from tagtide.text.matching import in_languages
from tagtide.windows import Window

_IS_NEW_POST = (pl.col("kind") == "post") & ~pl.col("is_edit")
_HAS_KEYWORDS = pl.col("keywords").list.len() > 0
_REMEMBERED = 30_000


class Recent:
    """Drops repeats before they use up a budget. Loading drops any that outlive a restart."""

    def __init__(self) -> None:
        self._ids = pl.Series("id", dtype=pl.String)

    def new(self, posts: pl.DataFrame) -> pl.DataFrame:
        post = pl.col("id")
        posts = posts.filter(post.is_first_distinct(), ~post.is_in(self._ids.implode()))
        self._ids = pl.concat([self._ids, posts["id"]]).tail(_REMEMBERED).rechunk()
        return posts


class Sorter:
    def __init__(self, books: Books, source: SourceSettings, samples: bool, tracks: bool) -> None:
        self._books, self._source = books, source.kind
        self._samples, self._tracks = samples, tracks
        self._is_paid, self._is_whole = source.kind == "x", source.feed != "hashtag"
        self._streamed, self._tracked = Recent(), Recent()

    def rows(self, arrivals: Arrivals) -> pl.DataFrame:
        parts = [self._gaps(arrivals.gaps)]
        frames = [frame for frame in (arrivals.stream, arrivals.filtered) if frame is not None]
        if (entries := joined(frames)) is not None:
            parts.append(self._notices(entries))
            if self._tracks:
                for window, posts in self._by_window(entries, self._tracked):
                    parts += self._matches(window, posts)
        if arrivals.stream is not None and self._samples:
            for window, posts in self._by_window(arrivals.stream, self._streamed):
                tally = self._books.tally(window)
                sample = draw(posts, window, tally.plan.sampling, tally.sample)
                parts.append(sample.with_columns(kind=pl.lit("sample")))
        if arrivals.sample is not None:
            sample = self._with_windows(arrivals.sample)
            parts.append(sample.with_columns(kind=pl.lit("sample")))
        return inbox.as_rows(parts)

    def _gaps(self, gaps: list[Gap]) -> pl.DataFrame:
        columns = {name: inbox.ROW[name] for name in ("gap_start", "gap_end", "cause", "refilled")}
        return pl.DataFrame(
            [gap for gap in gaps if gap.start < gap.end], columns, orient="row"
        ).select(
            pl.all(),
            kind=pl.lit("gap"),
            source=pl.lit(self._source),
            window_start=self._books.window_starts(pl.col("gap_start")),
        )

    def _notices(self, entries: pl.DataFrame) -> pl.DataFrame:
        kind, state = pl.col("kind"), self._books.state
        undated = _IS_NEW_POST & pl.col("created_at").is_null()
        skipped, late, last_post = entries.select(
            skipped=((kind == "malformed") | undated).sum(),
            late=(_IS_NEW_POST & (pl.col("created_at") < state.forgotten)).sum(),
            last_post=pl.col("created_at").filter(_IS_NEW_POST).max(),
        ).row(0)
        state.skipped += skipped
        state.late += 0 if self._is_paid else late
        state.last_post = max(filter(None, (state.last_post, last_post)), default=None)
        is_edit = (kind == "post") & pl.col("is_edit")
        return entries.filter(is_edit | kind.is_in(["delete", "account_gone"])).with_columns(
            kind=pl.when(is_edit).then(pl.lit("edit")).otherwise(kind)
        )

    def _with_windows(self, posts: pl.DataFrame) -> pl.DataFrame:
        return posts.with_columns(window_start=self._books.window_starts(pl.col("created_at")))

    def _by_window(
        self, entries: pl.DataFrame, recent: Recent
    ) -> Iterator[tuple[Window, pl.DataFrame]]:
        posts = entries.filter(_IS_NEW_POST, pl.col("created_at").is_not_null())
        if not self._is_paid:
            posts = posts.filter(pl.col("created_at") >= self._books.state.forgotten)
        for part in self._with_windows(recent.new(posts)).partition_by("window_start"):
            yield self._books.window(part["window_start"][0]), part

    def _matches(self, window: Window, posts: pl.DataFrame) -> list[pl.DataFrame]:
        topics = self._books.tally(window).plan.topics
        if self._is_paid:
            return self._paid_matches(window, posts, topics)
        unfiltered = [topic for topic in topics if topic.budget is None and self._is_whole]
        filtered = [topic for topic in topics if topic not in unfiltered]
        parts = [part for topic in unfiltered for part in _candidates(window, posts, topic)]
        if wanted := [keyword for topic in filtered for keyword in topic.keywords]:
            posts = posts.with_columns(keywords_in(posts, wanted))
            for topic in filtered:
                if not (own := _for_topic(posts, topic).filter(_HAS_KEYWORDS)).is_empty():
                    parts.append(self._books.pacer(window, topic).admit(own))
        return parts

    def _paid_matches(
        self, window: Window, posts: pl.DataFrame, topics: list[TopicPlan]
    ) -> list[pl.DataFrame]:
        """X has matched and billed these posts, so each is kept for at least one topic."""
        unclaimed = posts
        # Search does not say why a post matched, and looks into links, which we cannot.
        buyer = pl.col("bought_for") if "bought_for" in posts.columns else pl.lit(None)
        parts = []
        for topic in sorted(topics, key=lambda topic: -self._books.room(window, topic)):
            offered = posts if self._books.room(window, topic) else unclaimed
            own = _for_topic(offered, topic).filter(_HAS_KEYWORDS | (buyer == topic.topic))
            if not own.is_empty():
                recorded = self._books.pacer(window, topic).record(own)
                # A refill that was not paced brings its own chance.
                parts.append(own if "chance" in own.columns else recorded)
                unclaimed = unclaimed.join(own, on="id", how="anti", maintain_order="left")
        # What is left came from rules that had just been deleted, or matched in a quoted post.
        stragglers = unclaimed.with_columns(kind=pl.lit("match"), chance=1.0)
        return parts + [stragglers.with_columns(topic=pl.lit(topic.topic)) for topic in topics]


def _candidates(window: Window, posts: pl.DataFrame, topic: TopicPlan) -> list[pl.DataFrame]:
    """Every post, for the classifier. The few that it keeps are matched then, from one more row."""
    listed = {"kind": "keywords", "window_start": window.start, "keywords": [topic.keywords]}
    own = posts.filter(in_languages(topic.languages))
    parts = (pl.DataFrame(listed), own.with_columns(kind=pl.lit("candidate"), chance=1.0))
    return [part.with_columns(topic=pl.lit(topic.topic)) for part in parts]


def _for_topic(posts: pl.DataFrame, topic: TopicPlan) -> pl.DataFrame:
    posts = posts.filter(in_languages(topic.languages))
    own = pl.element().is_in(pl.Series(topic.keywords, dtype=pl.String).implode())
    return posts.with_columns(
        pl.col("keywords").list.filter(own), kind=pl.lit("match"), topic=pl.lit(topic.topic)
    )
