"""A forecast of the next window: all remembered posts in one matrix, the recent ones heavier."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tagtide.keywords.evidence import Evidence
from tagtide.keywords.observed import Seen
from tagtide.keywords.selection import Floats, Ints
from tagtide.windows import Window

# A post `age` windows old counts (age + _HEAD_START) ** -_DECAY. A power law serves both a
# story that broke an hour ago and a thin sample that needs a week of windows.
_DECAY = 0.8
_HEAD_START = 0.4
_SPELLS_A_WINDOW = 2
_EXAMPLES_WORTH = 2.0
"""The examples, which come from another time or place, count as this many on-topic posts."""
_ASSUMED_SHARE = 0.05


class Pool(NamedTuple):
    """`weight` is how many posts like a row the next window is expected to hold."""

    sources: list[Evidence]
    vocabulary: pl.Series
    matrix: sparse.csr_array
    weight: Floats
    merit: Floats
    on_topic: NDArray[np.bool_]
    copies: Floats
    spell: Ints
    """The half window that a post came from, counted back from 1. Examples have 0."""


def pool_of(
    past: Sequence[tuple[Window, Seen]], quiet: Sequence[Window], examples: Evidence | None
) -> Pool:
    """`quiet` are the remembered windows that showed no post, which lower the expected volume."""
    sources = [seen.evidence for _, seen in past]
    weight, merit, copies, spell = np.empty(0), np.empty(0), np.empty(0), np.empty(0, np.int64)
    if past:
        weight, spell = _decayed(past, quiet)
        merit = np.concatenate([seen.merit for _, seen in past])
        copies = np.concatenate([seen.copies for _, seen in past])
    if examples is not None:
        sources.append(examples)
        weight = _with_examples(weight, merit, examples.on_topic)
        merit = np.append(merit, examples.on_topic)
        copies = np.append(copies, examples.weight)
        spell = np.append(spell, np.zeros(examples.posts.height, np.int64))
    on_topic = np.concatenate([source.on_topic for source in sources])
    return Pool(sources, *_merged_index(sources), weight, merit, on_topic, copies, spell)


def pool_of_one(window: Evidence) -> Pool:
    """A window as its own forecast."""
    ones = np.ones(window.posts.height)
    merit = window.on_topic * ones
    return Pool(
        [window], *window.index, window.weight, merit, window.on_topic, ones, ones.astype(np.int64)
    )


def _decayed(past: Sequence[tuple[Window, Seen]], quiet: Sequence[Window]) -> tuple[Floats, Ints]:
    windows = [*(window for window, _ in past), *quiet]
    ends = np.array([window.end.timestamp() for window in windows])
    length = windows[0].length.total_seconds()
    ended = (ends.max() - ends) / length
    sizes = [len(seen.merit) for _, seen in past]
    within = np.concatenate([seen.seconds_before_end for _, seen in past])
    age = np.repeat(ended[: len(past)], sizes) + within / length
    # The decay's integral over the time observed, so that a steady stream keeps its volume.
    power = 1 - _DECAY
    exposure = ((ended + 1 + _HEAD_START) ** power - (ended + _HEAD_START) ** power).sum() / power
    weight = np.concatenate([seen.evidence.weight for _, seen in past])
    spell = (age * _SPELLS_A_WINDOW).astype(np.int64) + 1
    return weight * (age + _HEAD_START) ** -_DECAY / exposure, spell


def _with_examples(weight: Floats, merit: Floats, on_topic: NDArray[np.bool_]) -> Floats:
    """Give the examples their share of the volume, in the stream's own mix of classes."""
    volume, share, mix = 1.0, 1.0, _ASSUMED_SHARE
    if len(weight):
        volume, useful = weight.sum(), weight * merit
        observations = min(useful.sum() ** 2 / max(useful @ useful, 1e-30), merit.sum())
        share = _EXAMPLES_WORTH / (_EXAMPLES_WORTH + observations)
        mix = (useful.sum() + _ASSUMED_SHARE * weight.mean()) / (volume + weight.mean())
    each = np.where(on_topic, mix, 1 - mix) / np.bincount(on_topic)[on_topic.astype(np.intp)]
    return np.append(weight * (1 - share), each * volume * share)


def _merged_index(sources: Sequence[Evidence]) -> tuple[pl.Series, sparse.csr_array]:
    matrices = [source.index.matrix for source in sources]
    keys, column = np.unique(np.concatenate([s.word_keys for s in sources]), return_inverse=True)
    spelt_at = np.empty(len(keys), np.int64)
    spelt_at[column] = np.arange(len(column))
    vocabulary = pl.concat([s.index.vocabulary for s in sources], rechunk=True).gather(spelt_at)

    posts, words, entries = np.array([(*m.shape, len(m.indices)) for m in matrices]).T
    local = np.concatenate([matrix.indices for matrix in matrices])
    columns = column[local + np.repeat(words.cumsum() - words, entries)].astype(np.int32)
    ends = np.concatenate([matrix.indptr[1:] for matrix in matrices])
    bounds = np.append(0, ends + np.repeat(entries.cumsum() - entries, posts)).astype(np.int32)
    parts = np.ones(len(columns)), columns, bounds
    return vocabulary, sparse.csr_array(parts, (posts.sum(), len(keys)))
