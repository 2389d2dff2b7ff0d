"""One window's recall, from a sample that was drawn after its keywords were chosen."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from math import ceil, sqrt
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tagtide.posts import KEY
from tagtide.sampling.intervals import Recall, Tally, Z
from tagtide.text import keywords_in
from tagtide.windows import Window

if TYPE_CHECKING:
    from tagtide.keywords import Observed

MARGIN = 0.1
"""The half-width that the advice on sample size aims for."""
_VAGUE_WIDTH = 0.3
_NEED_EVIDENCE = ("recall", "recall_low", "recall_high", "lost_to_keywords", "lost_to_budget")
_TOO_MANY_DEVIATIONS = 4
# Posts on one path share words, so they tell a little less than their weights suggest.
_WALK_DESIGN_EFFECT = 1.25


def estimate_recall(
    observed: "Observed",
    *,
    outages: Sequence[Window] = (),
    sampler: str = "uniform",
    known_rate: bool = True,
    unfiltered: bool = False,
    same_source: bool = True,
    languages: Sequence[str] = (),
) -> Recall:
    """The share of the window's on-topic posts that were tracked, and where the rest went.

    Recall is relative to the classifier that set `on_topic`. `outages` are those not refilled.
    `known_rate` is False where weights are only relative, as in a sample found by search.
    `unfiltered` says that every post was classified, with no keyword filter before it.
    With `languages`, posts known to be in any other are no part of the topic.
    """
    gaps = observed.window.covered_by(outages)
    out = sum((gap.length for gap in gaps), timedelta()) / observed.window.length
    sample, tracked = observed.sample, observed.tracked
    caught = tracked.filter("on_topic") if tracked.height else tracked
    if out == 1 and caught.is_empty():
        return Recall(0.0, 0.0, 0.0, 0.0, 0.0, 1.0, "The source was out for the whole window.")
    if out == 1:
        return Recall(note="The whole window is marked as an outage, of unknown extent.")
    if unfiltered:
        return _with_outages(Tally(caught.height, 0, 0, 0, 1, True), caught, gaps, out).as_recall()
    if not same_source:
        return Recall(note="The sample is of another source, so it cannot show what was missed.")
    if sampler == "biased":
        return Recall(note="A biased sample cannot show what was missed. Use another sampler.")
    known_rate = known_rate and sampler == "uniform"
    if languages and sample.height:
        sample = sample.filter(pl.col("lang").is_in(languages).fill_null(True))
    if sample.is_empty():
        return Recall(note=_advice(sample, 0), estimated_missed=0.0 if known_rate else None)

    tally = _tally(sample, caught, observed.keywords, gaps, known_rate)
    if sampler != "uniform":
        tally = replace(tally, sample_weight=tally.sample_weight * _WALK_DESIGN_EFFECT)
    tally = _with_outages(tally, caught, gaps, out)
    recall = tally.as_recall()
    if tally.caught_is_counted and tally.sample_weight == 1:
        return recall
    if not sample["on_topic"].any():
        recall = replace(recall, **dict.fromkeys(_NEED_EVIDENCE))
    if recall.width > _VAGUE_WIDTH:
        on_topic = max(tally.caught + tally.missed, caught.height)
        return replace(recall, note=_advice(sample, on_topic))
    return recall


def _tally(
    sample: pl.DataFrame,
    caught: pl.DataFrame,
    keywords: Sequence[str],
    gaps: Sequence[Window],
    known_rate: bool,
) -> Tally:
    """Sort the on-topic sample by its fate, apart from what was missed in outages."""
    weights = sample["weight"].to_numpy().astype(np.float64)
    sample_weight = float((weights**2).sum() / weights.sum())
    missed = on_topic = sample.filter("on_topic")
    if caught.height:
        key = [name for name in KEY if name in sample.columns and name in caught.columns]
        missed = on_topic.join(caught.select(key), on=key, how="anti", maintain_order="left")
    caught_weight = _weight(on_topic) - _weight(missed)
    missed = missed.filter(~_during(gaps))
    if not keywords:
        # Only the sample was collected, if anything was.
        unseen = _weight(missed) + max(caught_weight - caught.height, 0)
        return Tally(caught.height, unseen, 0, 0, sample_weight, True)
    matched = keywords_in(missed, keywords).list.len() > 0
    lost = _weight(missed.filter(~matched)), _weight(missed.filter(matched))
    # The weights must also add up to what was caught, or the stated rate is not the true one.
    doubt = _TOO_MANY_DEVIATIONS * (sqrt(sample_weight * caught.height) + sample_weight)
    if caught.is_empty() or (known_rate and abs(caught_weight - caught.height) <= doubt):
        return Tally(caught.height, *lost, 0, sample_weight, True)
    return Tally(caught_weight, *lost, 0, sample_weight, False)


def _with_outages(tally: Tally, caught: pl.DataFrame, gaps: Sequence[Window], out: float) -> Tally:
    """The sample is blind in an outage too, so posts are taken to have come at the usual rate."""
    if not gaps:
        return tally
    caught_inside = 0.0
    if caught.height:
        caught_inside = tally.caught * caught.filter(_during(gaps)).height / caught.height
    posted_inside = (tally.caught - caught_inside + tally.missed) * out / (1 - out)
    return replace(tally, missed_in_outages=max(posted_inside - caught_inside, 0))


def _advice(sample: pl.DataFrame, on_topic: float) -> str:
    """Theorem 4.1 at its worst case, a recall of a half, allowing for a finite window."""
    needed = (Z / 2 / MARGIN) ** 2
    aim = f"Recall to within {MARGIN * 100:.0f} points needs"
    if sample.is_empty():
        return f"The sample is empty. {aim} about {needed:.0f} on-topic posts in it."
    found = f"The sample is too thin: {sample['on_topic'].sum():,} on topic in {sample.height:,}."
    stream = _weight(sample)
    # With none seen, the topic is taken to be as common as it could be unnoticed.
    on_topic = on_topic or stream / sample.height
    posts = max(ceil(stream * needed / (needed + on_topic)), sample.height + 1)
    return (
        f"{found} {aim} a sample of about {posts:,} posts. "
        "Raise the sample rate, lengthen the window, or quote recall over many windows."
    )


def _weight(posts: pl.DataFrame) -> float:
    return float(posts["weight"].to_numpy().sum(dtype=np.float64))


def _during(gaps: Sequence[Window]) -> pl.Expr:
    time = pl.col("created_at")
    return pl.any_horizontal(False, *(time.is_between(gap.start, gap.end, "left") for gap in gaps))
