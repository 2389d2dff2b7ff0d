"""One window's recall, from a sample that was drawn after its keywords were chosen."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from math import ceil
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tagtide.sampling.intervals import Recall, Tally, Z
from tagtide.text import keywords_in
from tagtide.windows import Window

if TYPE_CHECKING:
    from tagtide.keywords import Observed

MARGIN = 0.1
"""The half-width that the advice on sample size aims for."""
_VAGUE_WIDTH = 0.3
_WALK_DESIGN_EFFECT = 1.5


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
    gaps = _merged(outages, observed.window)
    out = sum((gap.length for gap in gaps), timedelta()) / observed.window.length
    tracked = observed.tracked.filter("on_topic") if observed.tracked.height else observed.tracked
    if out == 1 and tracked.is_empty():
        return Recall(0.0, 0.0, 0.0, 0.0, 0.0, 1.0, "The source was out for the whole window.")
    if out == 1:
        return Recall(note="The whole window is marked as an outage, of unknown extent.")
    if unfiltered:
        recall = _with_outages(Tally(tracked.height, 0, 0, 0, 1, True), tracked, gaps, out)
        return _explained(recall.as_recall(), "No post was on topic.")
    if not same_source:
        return Recall(note="The sample is of another source, so it cannot show what was missed.")
    if sampler == "biased":
        return Recall(note="A biased sample cannot show what was missed. Use another sampler.")

    sample = observed.sample
    if languages and sample.height:
        sample = sample.filter(pl.col("lang").is_in(languages).fill_null(True))
    if sample.is_empty():
        return Recall(note=_advice(observed, tracked.height))
    tally = _tally(observed, sample, tracked, gaps, sampler, known_rate)
    tally = _with_outages(tally, tracked, gaps, out)
    recall = tally.as_recall()
    if tally.sample_weight == 1 and tally.caught_is_counted:
        return _explained(recall, "No post was on topic.")
    if not sample["on_topic"].any():
        recall = replace(recall, recall=None, recall_low=None, recall_high=None)
        recall = replace(recall, lost_to_keywords=None, lost_to_budget=None)
    if recall.recall_low is None or (recall.recall_high or 0) - recall.recall_low > _VAGUE_WIDTH:
        return replace(recall, note=_advice(observed, tally.caught + tally.missed))
    return recall


def _explained(recall: Recall, why_missing: str) -> Recall:
    return replace(recall, note=why_missing) if recall.recall is None else recall


def _tally(
    observed: "Observed",
    sample: pl.DataFrame,
    tracked: pl.DataFrame,
    gaps: Sequence[Window],
    sampler: str,
    known_rate: bool,
) -> Tally:
    """Sort the on-topic sample by its fate, apart from what was missed in outages."""
    weights = sample["weight"].to_numpy().astype(np.float64)
    sample_weight = float((weights**2).sum() / weights.sum())
    if sampler != "uniform":
        sample_weight *= _WALK_DESIGN_EFFECT
    on_topic = sample.filter("on_topic")
    is_caught = on_topic["id"].is_in(tracked["id"].implode()) if tracked.height else False
    on_topic = on_topic.with_columns(is_caught=is_caught)
    missed = on_topic.filter(~pl.col("is_caught") & ~_during(gaps))
    by_keywords, by_budget = _weight(missed), 0.0
    if missed.height and observed.keywords:
        matched = keywords_in(missed, observed.keywords).list.len() > 0
        by_keywords, by_budget = _weight(missed.filter(~matched)), _weight(missed.filter(matched))
    caught = _weight(on_topic.filter("is_caught"))
    if tracked.height and not observed.keywords:
        # The sample itself was all that was collected.
        rest = max(caught - tracked.height, 0)
        return Tally(tracked.height, by_keywords + rest, 0, 0, sample_weight, True)
    is_counted = (known_rate and sampler == "uniform") or tracked.is_empty()
    caught = tracked.height if is_counted else caught
    return Tally(caught, by_keywords, by_budget, 0, sample_weight, is_counted)


def _with_outages(tally: Tally, tracked: pl.DataFrame, gaps: Sequence[Window], out: float) -> Tally:
    """The sample is blind in an outage too, so posts are taken to have come at the usual rate."""
    if not gaps:
        return tally
    caught_inside = 0.0
    if tracked.height:
        caught_inside = tally.caught * tracked.filter(_during(gaps)).height / tracked.height
    posted_inside = (tally.caught - caught_inside + tally.missed) * out / (1 - out)
    return replace(tally, missed_in_outages=max(posted_inside - caught_inside, 0))


def _advice(observed: "Observed", on_topic: float) -> str:
    """Theorem 4.1 at its worst case, a recall of a half, allowing for a finite window."""
    sample = observed.sample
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


def _merged(outages: Sequence[Window], window: Window) -> list[Window]:
    """The outages' parts that lie in the window, with no overlap."""
    merged: list[Window] = []
    for outage in sorted(outages):
        start = max(outage.start, merged[-1].end if merged else window.start)
        if start < (end := min(outage.end, window.end)):
            merged.append(Window(start, end))
    return merged
