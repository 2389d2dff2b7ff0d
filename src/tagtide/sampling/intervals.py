"""Recall and its 95% interval, from a tally of on-topic posts caught and missed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import floor, fsum, sqrt
from typing import Any

Z = 1.959964
OUTAGE_DOUBT = 2.0
"""An outage may have been this many times busier, or quieter, than the time around it."""
_EMPTY_BY_CHANCE = 5


@dataclass(frozen=True)
class Recall:
    """Columns of the `windows` table. The last three let windows be added up."""

    recall: float | None = None
    recall_low: float | None = None
    recall_high: float | None = None
    lost_to_keywords: float | None = None
    lost_to_budget: float | None = None
    lost_to_outages: float | None = None
    note: str | None = None
    estimated_caught: float | None = None
    estimated_missed: float | None = None
    sample_weight: float | None = None

    @property
    def width(self) -> float:
        """The interval's width; 1 where there is none."""
        return 1.0 if self.recall_high is None else self.recall_high - (self.recall_low or 0)

    def __str__(self) -> str:
        if self.recall is None:
            return "not known"
        return f"{self.recall:.1%} (95% interval {self.recall_low:.1%} to {self.recall_high:.1%})"


@dataclass(frozen=True)
class Tally:
    """On-topic posts by their fate, where a sampled post stands for `sample_weight` of them.

    Where the sampling rate is known, `caught` is a plain count and only the misses are estimated.
    """

    caught: float
    missed_by_keywords: float
    missed_by_budget: float
    missed_in_outages: float
    sample_weight: float
    caught_is_counted: bool

    @property
    def missed(self) -> float:
        return self.missed_by_keywords + self.missed_by_budget + self.missed_in_outages

    def as_recall(self) -> Recall:
        summable = Recall(
            estimated_caught=None if self.caught_is_counted else self.caught,
            estimated_missed=self.missed,
            sample_weight=self.sample_weight,
        )
        total = self.caught + self.missed
        if not total:
            return replace(summable, note="No post was found to be on topic.")
        seen = total - self.missed_in_outages
        low, high = self._interval_outside_outages()
        recall = self.caught / total
        return replace(
            summable,
            recall=recall,
            recall_low=min(recall, low * seen / (seen + self.missed_in_outages * OUTAGE_DOUBT)),
            recall_high=max(recall, high * seen / (seen + self.missed_in_outages / OUTAGE_DOUBT)),
            lost_to_keywords=self.missed_by_keywords / total,
            lost_to_budget=self.missed_by_budget / total,
            lost_to_outages=self.missed_in_outages / total,
        )

    def _interval_outside_outages(self) -> tuple[float, float]:
        missed = self.missed_by_keywords + self.missed_by_budget
        if not self.caught_is_counted:
            return wilson(self.caught / self.sample_weight, missed / self.sample_weight)
        if not self.caught:
            return 0.0, 0.0
        # Wilson's reasoning, for a total: every true number within Z deviations of the estimate.
        spread = Z**2 * max(self.sample_weight - 1, 0)
        centre, reach = missed + spread / 2, sqrt(spread * missed + spread**2 / 4)
        fewest = floor(max(centre - reach, 0))
        return self.caught / (self.caught + centre + reach), self.caught / (self.caught + fewest)


def wilson(hits: float, misses: float) -> tuple[float, float]:
    """Wilson's 95% interval for a share. The counts may be effective ones."""
    trials = hits + misses
    if not trials:
        return 0.0, 1.0
    centre = hits + Z**2 / 2
    reach = Z * sqrt(hits * misses / trials + Z**2 / 4)
    return max(0.0, (centre - reach) / (trials + Z**2)), min(
        1.0, (centre + reach) / (trials + Z**2)
    )


def overall_recall(windows: Iterable[Mapping[str, Any]]) -> Recall:
    """Recall over rows of the `windows` table: the figure to quote.

    It adds up posts, not shares, so a busy window counts for more, and windows too thin for a
    figure of their own still count. Windows with no usable sample are left out, and the note
    says how many.
    """
    rows = list(windows)
    weights = [row["sample_weight"] for row in rows if row["sample_weight"] is not None]
    if not weights:
        return Recall(note=rows[-1]["note"] if rows else "No window has been scored yet.")
    # A quiet window's sample may be empty by chance. A busy one's means that sampling failed.
    quiet = _EMPTY_BY_CHANCE * sum(weights) / len(weights)
    known = [
        row
        for row in rows
        if row["estimated_missed"] is not None and (row["sample_weight"] or row["on_topic"] < quiet)
    ]
    caught = [
        row["on_topic"] if row["estimated_caught"] is None else row["estimated_caught"]
        for row in known
    ]
    totals = [count + row["estimated_missed"] for count, row in zip(caught, known, strict=True)]

    def over_posts(column: str, otherwise: float = 0) -> float:
        return fsum((row[column] or otherwise) * n for row, n in zip(known, totals, strict=True))

    # A window that was out from end to end is taken to have been an average one.
    blind = sum(row["lost_to_outages"] == 1 and row["estimated_missed"] is None for row in rows)
    total = fsum(totals)
    recall = Tally(
        fsum(caught),
        over_posts("lost_to_keywords"),
        over_posts("lost_to_budget"),
        over_posts("lost_to_outages") + blind * total / len(known),
        over_posts("sample_weight", max(weights)) / total if total else max(weights),
        all(row["estimated_caught"] is None for row in known),
    ).as_recall()
    if left_out := len(rows) - len(known) - blind:
        note = f"{left_out:,} of {len(rows):,} windows have no usable sample, and are left out."
        return replace(recall, note=note)
    return recall
