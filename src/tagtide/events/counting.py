"""What can be said of events without reading their posts: sizes, tags and curves."""

import math
from datetime import timedelta

import numpy as np
import polars as pl

from tagtide.events.arrays import Floats, Ints, best_of_each, lists, pairs, rows_of, sums
from tagtide.events.corpus import Corpus
from tagtide.events.terms import RUBRICS
from tagtide.windows import Window

_TAGS, _SUB_EVENTS = 8, 5
_LEAST_TAG_RATE = 0.02
_LONGEST_DAY = timedelta(hours=26)


def count_events(
    corpus: Corpus, rows: Ints, event: Ints, count: int, span: Window | None
) -> pl.DataFrame:
    """One row for each event, where the post in `rows[i]` is in `event[i]`.

    A post counts for its `weight`, if it has one, in `volume`, `curve` and `growth`.
    """
    posts = corpus.posts
    sizes = np.bincount(event, minlength=count)
    weights = posts["weight"].to_numpy()[rows] if "weight" in posts else np.ones(len(rows))
    return pl.DataFrame(
        [
            pl.Series("size", sizes),
            _authors(posts["author"].gather(rows), event, count),
            pl.Series("volume", sums(event, weights, count).round(1)),
            *_over_time(posts["created_at"].gather(rows), weights, event, count, span),
            *_tags_and_sub_events(corpus, rows, event, sizes),
        ]
    )


def _authors(authors: pl.Series, event: Ints, count: int) -> pl.Series:
    found = np.zeros(count, np.int64)
    if authors.null_count() < len(authors):
        distinct = pl.DataFrame({"event": event, "author": authors}).drop_nulls().unique()
        found = np.bincount(distinct["event"].to_numpy(), minlength=count)
    return pl.Series("authors", np.where(found, found, np.nan), nan_to_null=True).cast(pl.Int64)


def _over_time(
    times: pl.Series, weights: Floats, event: Ints, count: int, span: Window | None
) -> list[pl.Series]:
    """A day's curve has a value for each hour, and a longer span's has 24 equal steps."""
    if span is None:
        nothing = pl.Series([None] * count)
        return [nothing.cast(pl.List(float)).alias("curve"), nothing.cast(float).alias("growth")]
    known = times.is_not_null().to_numpy()
    step = timedelta(hours=1) if span.length <= _LONGEST_DAY else span.length / 24
    steps = math.ceil(round(span.length / step, 6))
    elapsed = (times.drop_nulls() - span.start).dt.total_microseconds().to_numpy()
    place = np.minimum(elapsed // (step // timedelta(microseconds=1)), steps - 1)
    event, weights = event[known], weights[known]
    curve = sums(event * steps + place, weights, count * steps).reshape(count, steps)
    is_late = 2 * elapsed >= span.length // timedelta(microseconds=1)
    early, late = sums(2 * event + is_late, weights, 2 * count).reshape(count, 2).T
    return [
        lists("curve", pl.Series(curve.ravel().round(1)), np.arange(count).repeat(steps), count),
        pl.Series("growth", ((late + 1) / (early + 1)).round(2)),
    ]


def _tags_and_sub_events(corpus: Corpus, rows: Ints, event: Ints, sizes: Ints) -> list[pl.Series]:
    """An event's telling tags are common in it and rare outside. Its sub-events are its nodes."""
    sets, tags_of, count = corpus.tagsets, corpus.tags_of_tagsets[:-1], len(sizes)
    tagset = sets.of_post[rows].astype(np.int64)
    nodes = pairs(event[tagset >= 0], tagset[tagset >= 0], (count, len(sets.sizes)))
    uses = nodes @ tags_of
    uses.sort_indices()
    owner = rows_of(uses)
    telling = uses.data.astype(np.float64) ** 2 / (sets.sizes @ tags_of)[uses.indices]
    is_common = uses.data >= np.clip(_LEAST_TAG_RATE * sizes, np.minimum(sizes, 2), 50)[owner]
    is_rubric = sets.spellings.is_in(RUBRICS).to_numpy()[uses.indices]
    shown = np.flatnonzero(is_common & ~is_rubric)
    shown = shown[best_of_each(owner[shown], telling[shown], _TAGS)]
    tags = lists("tags", sets.spellings.gather(uses.indices[shown]), owner[shown], count)

    owner = rows_of(nodes)
    has_name = tags_of @ ~sets.spellings.is_in(RUBRICS).to_numpy() > 0
    shown = np.flatnonzero((nodes.data >= 2) & has_name[nodes.indices])
    shown = shown[best_of_each(owner[shown], nodes.data[shown].astype(np.float64), _SUB_EVENTS)]
    held = tags_of[nodes.indices[shown]]
    names = lists("tags", sets.spellings.gather(held.indices), rows_of(held), len(shown))
    parts = pl.DataFrame({"tags": names.list.reverse(), "size": nodes.data[shown].astype(np.int64)})
    return [tags, lists("sub_events", parts.to_struct(), owner[shown], count)]
