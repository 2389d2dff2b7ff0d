"""The posts that are grouped together, with what every method derives from them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from tagtide.errors import TagtideError
from tagtide.events.arrays import Ints, Matrix
from tagtide.events.terms import Terms, read_terms
from tagtide.lattice import (
    SETTINGS,
    STOP_TAGS,
    ExpWeight,
    Lattice,
    LogWeight,
    Partitioning,
    PowerWeight,
    Tagsets,
    Weight,
    build_lattice,
    count_tagsets,
    nodes_of_posts,
    partition,
)
from tagtide.settings.events import EventSettings
from tagtide.text import normalise_tag

MOST_POSTS_READ = 3_000_000
"""The most posts whose words are all read, which `auto` needs."""
_WEIGHTS: dict[str, Callable[..., Weight]] = {
    "power": PowerWeight,
    "log": LogWeight,
    "exp": ExpWeight,
}


class Corpus:
    """`posts` has `id`, `tags`, `text`, `lang`, `author` and `created_at`.

    A subclass may leave the bulky columns where they are, and fetch them in `details`.
    """

    def __init__(self, posts: pl.DataFrame, settings: EventSettings) -> None:
        self.posts = posts
        self.settings = settings
        self._partitions: dict[str, Partitioning] = {}

    def details(self, rows: Ints, *columns: str) -> pl.DataFrame:
        """Any columns of the posts in these rows."""
        return self.posts.select(columns)[rows]

    @cached_property
    def tagsets(self) -> Tagsets:
        return count_tagsets(self.posts, stop_tags=STOP_TAGS | set(self.settings.stop_tags))

    @cached_property
    def lattice(self) -> Lattice:
        return build_lattice(self.tagsets)

    @cached_property
    def tags_of_tagsets(self) -> Matrix:
        """`[tagset, tag]` is 1 for each of its tags. The last row, -1, is for untagged posts."""
        sets = self.tagsets
        return Matrix(
            (
                np.ones(len(sets.tags), np.float32),
                sets.tags,
                np.append(sets.bounds, len(sets.tags)),
            ),
            shape=(len(sets.sizes) + 1, len(sets.spellings)),
        )

    def terms(self, rows: Ints, texts: pl.DataFrame) -> Terms:
        """The terms of some posts, given their `text` and `lang`."""
        tags = self.tags_of_tagsets[self.tagsets.of_post[rows]]
        used, columns = np.unique(tags.indices, return_inverse=True)
        tags = Matrix((tags.data, columns, tags.indptr), shape=(len(rows), len(used)))
        stopped = pl.select(
            normalise_tag(pl.lit(pl.Series(self.settings.stop_tags, dtype=pl.String)))
        )
        return read_terms(texts, self.tagsets.spellings.gather(used), tags, stopped.to_series())

    def partition(self, method: str) -> Partitioning:
        if method not in self._partitions:
            options = lattice_options(self.settings, method)
            self._partitions[method] = partition(self.lattice, method, **options)
        return self._partitions[method]

    def part_of_posts(self, found: Partitioning) -> pl.Series:
        """Each post's rank, or null."""
        return found.part_of_posts(nodes_of_posts(self.lattice, self.tagsets.of_post)) + 1


def lattice_options(settings: EventSettings, method: str) -> dict[str, Any]:
    """The settings that a lattice method takes."""
    options = {name: getattr(settings, name) for name in SETTINGS[method]}
    if options.get("weight"):
        options["weight"] = _weight(options["weight"])
    return options


def _weight(text: str) -> Weight:
    name, _, numbers = text.partition(":")
    try:
        return _WEIGHTS[name.strip()](*map(float, numbers.split(",")))
    except (KeyError, TypeError, ValueError):
        raise TagtideError(
            f"{text!r} is not a weight. Write power:X,Y or power:X,Y,FACTOR or log:X,Y or exp:Y, "
            "such as log:1,2."
        ) from None
