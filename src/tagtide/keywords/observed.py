"""What was known before a window: the windows before it, and the topic's examples."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import special

from tagtide.chance import lottery
from tagtide.keywords.evidence import Evidence
from tagtide.keywords.selection import Floats
from tagtide.text import hashtags
from tagtide.windows import Window

MEMORY = 168
"""The most past windows that selection reads."""
MEMORY_POSTS = 250_000
"""It goes no further back once the windows read hold this many sampled and tracked posts."""

_MOST_PROMISING = 60_000
_LEAST_OTHERS = 10_000
_PROMISING_SCORE = 0.25
_EXAMPLES_A_CLASS = 1_500
_LABEL_SOFTNESS = 0.3


class Seen(NamedTuple):
    """Every post that a window showed, weighted to stand for the whole window."""

    evidence: Evidence
    seconds_before_end: Floats
    merit: Floats
    """`on_topic`, softened near the classifier's threshold, since a near miss is a hint too."""
    copies: Floats
    """How many of the posts have this one's text. Together they count as one observation."""

    @classmethod
    def of(cls, evidence: Evidence, window: Window) -> "Seen":
        posts = evidence.posts
        moments = posts["created_at"].dt.epoch("us").to_numpy() / 1e6
        before_end = (window.end.timestamp() - moments).clip(0, window.length.total_seconds())
        score = posts["score"].cast(pl.Float64).to_numpy()
        soft = special.expit(special.logit(score.clip(0, 1)) / _LABEL_SOFTNESS)
        merit = np.where((score >= 0.5) == evidence.on_topic, soft, evidence.on_topic)
        copies = posts.select(pl.len().over("text").cast(pl.Float64)).to_series().to_numpy()
        return cls(evidence, before_end, np.nan_to_num(merit), copies)


@dataclass(frozen=True, eq=False)
class Observed:
    """One past window. Keep it from one selection to the next, and it is tokenised only once.

    `sample` has id, created_at, text, lang, tags, on_topic, score and `weight`, the number of
    posts that a row stands for. `tracked` has `chance` in place of weight, and the `keywords`
    that each post matched. Either may be empty.
    """

    window: Window
    sample: pl.DataFrame
    tracked: pl.DataFrame
    keywords: Sequence[str]
    _sampled: dict[bool, Evidence] = field(default_factory=dict, repr=False, init=False)
    _seen: dict[bool, Seen] = field(default_factory=dict, repr=False, init=False)

    @cached_property
    def size(self) -> int:
        return self.sample.height + self.tracked.height

    @cached_property
    def has_target(self) -> bool:
        return not self.sample.is_empty() and self.sample["on_topic"].any()

    def sampled(self, tags_only: bool) -> Evidence:
        """The whole sample and nothing else, which is all that the paper's methods use."""
        if tags_only not in self._sampled:
            self._sampled[tags_only] = Evidence.of(self.sample, tags_only)
        return self._sampled[tags_only]

    def seen(self, tags_only: bool) -> Seen:
        if tags_only not in self._seen:
            posts = thin(self._weighted_posts()).sort("created_at", "id")
            self._seen[tags_only] = Seen.of(Evidence.of(posts, tags_only), self.window)
        return self._seen[tags_only]

    def _weighted_posts(self) -> pl.DataFrame:
        """Tracked posts stand for themselves, and the sample for all that was not tracked.

        That is unbiased whatever kept a post from being tracked: keywords, budget or outage.
        """
        columns = ["id", "created_at", "text", "lang", "tags", "on_topic", "score"]
        if self.tracked.is_empty():
            return self.sample.select(*columns, "weight")
        if self.sample.is_empty():
            return self.tracked.select(*columns, weight=1 / pl.col("chance"))
        untracked = self.sample.filter(~pl.col("id").is_in(self.tracked["id"].implode()))
        parts = self.tracked.select(*columns, weight=1.0), untracked.select(*columns, "weight")
        return pl.concat(parts, how="vertical_relaxed")


def thin(posts: pl.DataFrame) -> pl.DataFrame:
    """A weighted subsample of a large window. Posts far off topic say least, so they go first."""
    if posts.height <= _LEAST_OTHERS:
        return posts
    promising = (posts["on_topic"] | (posts["score"] >= _PROMISING_SCORE)).to_numpy()
    count = int(promising.sum())
    kept = min(count, _MOST_PROMISING)
    others = max(_LEAST_OTHERS, 2 * kept) / max(posts.height - count, 1)
    chance = np.where(promising, kept / max(count, 1), min(1.0, others))
    rows = np.flatnonzero(lottery(posts["id"], "thin") < chance)
    return posts[rows].with_columns(pl.col("weight") / chance[rows])


def remembered(past: Sequence[Observed]) -> Sequence[Observed]:
    """The latest windows, up to `MEMORY` and `MEMORY_POSTS`."""
    sizes = np.cumsum([observed.size for observed in past[-MEMORY:]][::-1])
    return past[-min(len(sizes), int(np.searchsorted(sizes, MEMORY_POSTS)) + 1) :]


# Frames cannot be hashed. Holding the frame keeps its id from being reused.
_examples: dict[tuple[int, bool], tuple[pl.DataFrame, Evidence]] = {}


def example_evidence(examples: pl.DataFrame, tags_only: bool) -> Evidence:
    """Up to 1,500 distinct examples of each class, as posts of weight 1."""
    key = id(examples), tags_only
    found = _examples.get(key)
    if found is None:
        posts = (
            examples.select("text", "on_topic")
            .drop_nulls()
            .unique()
            .pipe(lambda frame: frame.with_columns(luck=lottery(frame["text"], "example")))
            .sort("luck", "on_topic")
            .filter(pl.int_range(pl.len()).over("on_topic") < _EXAMPLES_A_CLASS)
            .with_columns(tags=hashtags(pl.col("text")), weight=1.0)
        )
        if len(_examples) >= 32:
            _examples.clear()
        found = _examples[key] = examples, Evidence.of(posts, tags_only)
    return found[1]
