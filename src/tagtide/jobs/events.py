"""Grouping posts into events: a file or frame taken whole, or one day of a workspace."""

from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tagtide.errors import TagtideError
from tagtide.events.corpus import MOST_POSTS_READ, Corpus, lattice_options
from tagtide.events.finding import Found, events_in, why_no_events
from tagtide.jobs.stored_events import stored_day
from tagtide.lattice import SETTINGS, sweep
from tagtide.posts import as_posts
from tagtide.readers import ColumnNames, read_posts
from tagtide.settings import overridden
from tagtide.settings.events import EventSettings
from tagtide.windows import Window
from tagtide.workspace import Workspace

Posts = pl.DataFrame | pl.LazyFrame | str | Path | Workspace
_AUTO_SETTINGS = ("detail", "min_size")
_DETAILS = (0.5, 1, 2, 4)
_PART_COLUMNS = ("label", "size", "nodes", "weight", "tags")
_EVENT_COLUMNS = (
    *("label", "size", "status", "story", "texts", "authors", "volume", "at_least", "usual"),
    *("growth", "tags", "words", "sub_events", "examples", "curve"),
)


class Events(NamedTuple):
    """`events` is ranked. `assignments` has each post's `post_id` and `part`, which may be null."""

    events: pl.DataFrame
    assignments: pl.DataFrame
    notes: list[str]


def find_events(
    posts: Posts,
    *,
    day: date | None = None,
    topic: str | None = None,
    run: str | None = None,
    columns: ColumnNames | None = None,
    **options: Any,
) -> Events:
    """Group a frame, a file, or a workspace's `day` and `topic` (by default its latest day).

    `options` are the `events` settings: `method`, `detail`, `min_size`, `parts`, `top`, `alpha`,
    `min_node_size`, `weight` and `stop_tags`. The events are not stored.

    >>> find_events("posts.parquet", method="mst", top=20).events  # doctest: +SKIP
    """
    source = _open(posts, day, topic, run, columns, options)
    corpus, method = source.corpus, source.corpus.settings.method
    if source.stored or method == "auto":
        found = source.stored or events_in(corpus, source.span, source.is_watched)
        listing, notes = _with_examples(corpus, found), found.notes
        part = np.zeros(corpus.posts.height, np.int32)
        part[found.posts["row"].to_numpy()] = found.posts["event"].to_numpy()
        parts = pl.Series(part).replace(0, None)
    else:
        partitioning = corpus.partition(method)
        listing = partitioning.parts.select("rank", pl.col("rank").alias("part"), *_PART_COLUMNS)
        notes = [*filter(None, [corpus.tagsets.shortened.message()]), *partitioning.notes]
        parts = corpus.part_of_posts(partitioning)
    summary = _summary(corpus, parts, listing)
    if top := options.get("top"):
        listing = listing.filter(pl.col("rank") <= top)
    ids = corpus.details(np.arange(corpus.posts.height), "id")["id"]
    assignments = pl.DataFrame({"post_id": ids, "part": parts})
    return Events(listing, assignments, [*source.notes, *notes, summary])


def sweep_events(
    posts: Posts,
    over: str,
    values: Iterable[float] | None = None,
    *,
    day: date | None = None,
    topic: str | None = None,
    run: str | None = None,
    columns: ColumnNames | None = None,
    **options: Any,
) -> pl.DataFrame:
    """The top parts at several `values` of one setting, from coarse to fine by default.

    The posts are read, and their lattice is built, once. Other arguments are as for `find_events`.
    """
    source = _open(posts, day, topic, run, columns, options)
    corpus, settings = source.corpus, source.corpus.settings
    if values is not None:
        values = [getattr(overridden(settings, **{over: value}), over) for value in values]
    if settings.method != "auto":
        fixed = lattice_options(settings, settings.method)
        results = [
            (found.settings[over], found.partitions.select("rank", *_PART_COLUMNS[:-1]))
            for found in sweep(corpus.lattice, settings.method, over, values, **fixed)
        ]
    elif over == "detail":
        results = []
        for detail in values or _DETAILS:
            corpus.settings = overridden(settings, detail=detail)
            listing = events_in(corpus, None).events.rename({"event": "rank"})
            results.append((float(detail), listing.select("rank", "label", "size")))
    else:
        raise TagtideError(f"auto cannot sweep {over}. Sweep detail, or choose a lattice method.")
    shown = 10 if over == "top" else options.get("top") or 10
    return pl.concat(
        parts.select(pl.lit(value).alias(over), pl.len().alias("found"), pl.all()).head(shown)
        for value, parts in results
    )


class _Source(NamedTuple):
    corpus: Corpus
    span: Window | None
    notes: list[str]
    stored: Found | None = None
    is_watched: bool = True


def _open(
    posts: Posts,
    day: date | None,
    topic: str | None,
    run: str | None,
    columns: ColumnNames | None,
    options: dict[str, Any],
) -> _Source:
    given = {name: value for name, value in options.items() if value is not None}
    usual = posts.settings().events if isinstance(posts, Workspace) else EventSettings()
    settings = overridden(usual, **given)
    taken = _AUTO_SETTINGS if settings.method == "auto" else SETTINGS[settings.method]
    if settings.method != "auto":
        lattice_options(settings, settings.method)
    unused = sorted(given.keys() - {*taken, "method", "top", "stop_tags"})
    notes = [f"{settings.method} does not use {name}." for name in unused]
    if isinstance(posts, Workspace):
        is_plain = not given.keys() - {"top"}
        stored = stored_day(posts, run, topic, day, settings, is_plain)
        notes = [*stored.notes, *notes]
        return _Source(stored.corpus, stored.day.span, notes, stored.found, stored.day.is_watched)
    if day or topic or run:
        raise TagtideError("A file is taken whole. Leave out the day, topic and run, or the file.")
    if isinstance(posts, str | Path):
        reading = read_posts(posts, columns=columns)
        posts, notes = reading.posts, [str(reading.report), *notes]
    else:
        posts = _from_frame(posts.lazy().collect())
    if settings.method == "auto" and posts.height > MOST_POSTS_READ:
        raise TagtideError(
            f"auto reads at most {MOST_POSTS_READ:,} posts at once, and there are {len(posts):,}. "
            "Import them and group a day at a time, or use a lattice method such as mst."
        )
    first, last = posts.select(first=pl.min("created_at"), last=pl.max("created_at")).row(0)
    span = Window(first, last + timedelta(seconds=1)) if first else None
    return _Source(Corpus(posts, settings), span, notes)


def _from_frame(frame: pl.DataFrame) -> pl.DataFrame:
    frame = frame.rename(lambda name: name if name.lower() in frame else name.lower())
    if not {"text", "tags"} & set(frame.columns):
        raise TagtideError(f"The frame needs a text or tags column. It has {frame.columns}.")
    return as_posts(frame if "id" in frame else frame.with_row_index("id"))


def _with_examples(corpus: Corpus, found: Found) -> pl.DataFrame:
    chosen = found.posts.drop_nulls("example").sort("event", "example")
    quoted = corpus.details(chosen["row"].to_numpy(), "text", "url").hstack([chosen["event"]])
    examples = quoted.group_by("event").agg(examples=pl.struct("text", "url"))
    listing = found.events.join(examples, on="event", how="left", maintain_order="left")
    described = (name for name in _EVENT_COLUMNS if name in listing)
    return listing.select(pl.col("event").alias("rank"), pl.col("event").alias("part"), *described)


def _summary(corpus: Corpus, parts: pl.Series, listing: pl.DataFrame) -> str:
    method, count = corpus.settings.method, listing["rank"].count()
    if not count:
        return why_no_events(corpus, method)
    kind = ("event" if "words" in listing else "part") + "s" * (count != 1)
    return f"{parts.count():,} of {len(parts):,} posts are in {count:,} {kind}."
