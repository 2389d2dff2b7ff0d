"""Spreading a window's budget over the window, and spending it on the likeliest matches.

Each match is collected by lot, at a chance that depends only on the matches before it. So the
sum of 1 / chance over those collected is an unbiased count of all, for as long as budget is left.
"""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numba
import numpy as np
import polars as pl

from tagtide.chance import lottery
from tagtide.keywords.selection import Floats, Ints, Selection
from tagtide.windows import Window

_TIERS = 40
_FORECAST_SAY = 0.25
"""The selection's forecast counts as much as this share of the window, observed."""
_FORECAST_POSTS = 10.0
_EAGERNESS = 1.15
"""Unspent budget is lost, so the pace is a little over even."""
_FLOOR = 0.2
"""The poorest match's chance, as a share of the chance that an even lottery would give it."""
_BURST_SPANS = (0.001, 0.004, 0.016, 0.064)
_BURST_ECHO = 3.0
"""A burst is expected to bring this many times its posts so far."""
_ADVANCE = 0.5
"""The share of the budget that a burst may spend ahead of an even pace."""
_SPARE_POSTS = 3
_SHORTEST_SLOT = timedelta(minutes=1)
_SLOTS = 120
_SPENT, _SEEN, _CLOCK, _RECENT = range(4)
_BY_TIER = _RECENT + len(_BURST_SPANS)


class _Terms(NamedTuple):
    budget: float
    expected: float
    expected_by_tier: Floats


class Pacer:
    """Decides which of a window's matches to collect. A `budget` of None admits all.

    `state` is what `state()` gave earlier in this window, even under other keywords or budget.
    """

    def __init__(
        self,
        window: Window,
        budget: int | None,
        selection: Selection,
        state: dict[str, Any] | None = None,
    ) -> None:
        self.window, self.budget, self.selection = window, budget, selection
        self._tally = np.array(state["tally"]) if state else np.zeros(_BY_TIER + _TIERS)
        self._slot: int = state["slot"] if state else -1
        self._rule_chances = np.array(state["rule_chances"]) if state else np.ones(_TIERS)

        # Whole points, which add up as the evidence of independent keywords does.
        precisions = np.array(selection.precisions or [0.5] * selection.frame.height)
        self._points = (-200 * np.log1p(-precisions.clip(0.005, 0.99))).round().astype(np.int64)
        volumes = selection.frame["expected_posts"].to_numpy() + 1e-9
        by_tier = np.bincount(_tier(self._points), volumes, _TIERS) * _FORECAST_POSTS
        limit = np.inf if budget is None else float(budget)
        expected = float(selection.expected_matches or limit)
        self._terms = _Terms(limit, expected, by_tier / max(volumes.sum(), 1e-9))

    @property
    def spent(self) -> int:
        return int(self._tally[_SPENT])

    @property
    def seen(self) -> int:
        return round(float(self._tally[_SEEN]))

    def admit(self, matches: pl.DataFrame) -> pl.DataFrame:
        """The rows to collect, each with its `chance`. Give each match once, in arrival order."""
        tiers = _tier(self._per_match(matches, pl.col("points").list.sum()))
        draws = lottery(matches["id"], "pace")
        chances = _admit(self._terms, self._tally, self._times(matches), tiers, draws)
        return matches.with_columns(chance=chances).filter(draws < chances)

    def paused(self, now: datetime) -> list[str]:
        """The keywords whose rules a source that bills on delivery should not hold just now.

        Such a source cannot drop single posts, so the lot is drawn for slots of time instead.
        """
        slot = (now - self.window.start) // max(_SHORTEST_SLOT, self.window.length / _SLOTS)
        if slot > self._slot:
            self._slot, self._rule_chances = slot, np.ones(_TIERS)
        tally = self._tally.copy()
        _advance(tally, (now - self.window.start) / self.window.length)
        chances = [_chance(self._terms, tally, tier) for tier in range(_TIERS)]
        # Within a slot chances only fall, so a rule is switched at most once.
        self._rule_chances = np.minimum(self._rule_chances, chances)
        is_off = self._rule_chances[_tier(self._points)] <= self._slot_draw()
        return self.selection.frame["keyword"].filter(is_off).to_list()

    def record(self, matches: pl.DataFrame) -> pl.DataFrame:
        """Count posts that were delivered under `paused`, and are paid for. All get a `chance`."""
        tiers = _tier(self._per_match(matches, pl.col("points").list.max()))
        # A post in flight when its rule went off came for certain, and stands only for itself.
        chances = np.where(self._rule_chances > self._slot_draw(), self._rule_chances, 1.0)[tiers]
        _record(self._tally, self._times(matches), tiers, chances)
        return matches.with_columns(chance=chances)

    def state(self) -> dict[str, Any]:
        """Plain values that JSON can hold, from which a new pacer carries on."""
        return {
            "tally": self._tally.tolist(),
            "slot": self._slot,
            "rule_chances": self._rule_chances.tolist(),
        }

    def _slot_draw(self) -> float:
        slot = pl.Series([f"{self.window.start.timestamp()} {self._slot}"])
        return float(lottery(slot, "pause")[0])

    def _times(self, matches: pl.DataFrame) -> Floats:
        elapsed = (matches["created_at"] - self.window.start).dt.total_microseconds().fill_null(0)
        return (elapsed / (self.window.length / timedelta(microseconds=1))).to_numpy()

    def _per_match(self, matches: pl.DataFrame, combined: pl.Expr) -> Ints:
        keywords = self.selection.frame["keyword"]
        points = pl.element().replace_strict(
            keywords, self._points, default=1, return_dtype=pl.Int64
        )
        listed = matches.select(
            points=pl.col("keywords").cast(pl.List(pl.String)).list.eval(points)
        )
        return listed.select(combined.fill_null(1)).to_series().to_numpy()


def _tier(points: Ints) -> Ints:
    tiers: Ints = (3.5 * np.log2(points.clip(1))).astype(np.int64).clip(0, _TIERS - 1)
    return tiers


@numba.njit(cache=True, nogil=True)
def _admit(terms: _Terms, tally: Floats, times: Floats, tiers: Ints, draws: Floats) -> Floats:
    chances = np.empty(len(times))
    for match in range(len(times)):
        _advance(tally, times[match])
        chances[match] = _chance(terms, tally, tiers[match])
        _count(tally, tiers[match], 1.0)
        tally[_SPENT] += draws[match] < chances[match]
    return chances


@numba.njit(cache=True, nogil=True)
def _record(tally: Floats, times: Floats, tiers: Ints, chances: Floats) -> None:
    for match in range(len(times)):
        _advance(tally, times[match])
        _count(tally, tiers[match], 1 / chances[match])
        tally[_SPENT] += 1


@numba.njit(cache=True, nogil=True)
def _advance(tally: Floats, time: float) -> None:
    """Move the clock, which runs from 0 to 1 and never back."""
    passed = min(time, 1.0) - tally[_CLOCK]
    if passed > 0:
        tally[_CLOCK] += passed
        for place, span in enumerate(_BURST_SPANS):
            tally[_RECENT + place] *= np.exp(-passed / span)


@numba.njit(cache=True, nogil=True)
def _count(tally: Floats, tier: int, posts: float) -> None:
    tally[_SEEN] += posts
    tally[_BY_TIER + tier] += posts
    for place in range(_RECENT, _BY_TIER):
        tally[place] += posts


@numba.njit(cache=True, nogil=True)
def _chance(terms: _Terms, tally: Floats, tier: int) -> float:
    """Share what is left among the matches still to come, from the best tier down."""
    left = terms.budget - tally[_SPENT]
    if left < 1:
        return 0.0
    if left == np.inf:
        return 1.0
    even = _even_chance(terms, tally)
    if even >= 1:
        return 1.0
    better = same = total = 0.0
    for other in range(_TIERS):
        posts = tally[_BY_TIER + other] + terms.expected_by_tier[other] + (other == tier)
        total += posts
        better += posts * (other > tier)
        same += posts * (other == tier)
    floor = _FLOOR * even
    by_merit = ((even - floor) / (1 - floor) * total - better) / same
    return float(floor + (1 - floor) * min(max(by_merit, 0.0), 1.0))


@numba.njit(cache=True, nogil=True)
def _even_chance(terms: _Terms, tally: Floats) -> float:
    """The chance that would just use up the budget, were every match given the same."""
    spent, clock = tally[_SPENT], tally[_CLOCK]
    # A little time is always taken to remain, since a burst can come in the last second.
    time_left = max(1 - clock, _BURST_ECHO * _BURST_SPANS[0])
    rate = (terms.expected * _FORECAST_SAY + tally[_SEEN]) / (_FORECAST_SAY + clock)
    # A burst that has ended must not starve the rest of the window.
    rate = min(rate, terms.expected + 2 * tally[_BY_TIER - 1] / _BURST_SPANS[-1])
    even = _EAGERNESS * (terms.budget - spent) / (rate * time_left)
    released = min(terms.budget, terms.budget * (_ADVANCE + clock) + _SPARE_POSTS)
    for place, span in enumerate(_BURST_SPANS):
        coming = tally[_RECENT + place] * min(_BURST_ECHO, time_left / span)
        even = min(even, max(released - spent, 0.1) / max(coming, 1e-9))
    return float(even)
