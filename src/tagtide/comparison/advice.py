"""Choosing a window length, and the split of a budget between sampling and tracking."""

from dataclasses import dataclass, replace
from datetime import timedelta

import polars as pl

from tagtide.comparison.trials import Setup, Trials
from tagtide.errors import TagtideError
from tagtide.sampling.intervals import Tally
from tagtide.windows import format_duration

SAMPLE_SHARES = (0.05, 0.1, 0.2, 0.35, 0.5)
_FIRST_SHARE = 0.2
_FEWEST_POSTS = 10
_NOISE = 0.02


@dataclass(frozen=True)
class Advice:
    """The best setup found, and in `tried` one row for each setup, that one first.

    `usual_range` holds the recall of four windows in five. `margin` is how far either way an
    average window's own estimate of its recall would reach, and `period_margin` the whole period's.
    """

    setup: Setup
    sample_posts: int
    recall: float
    usual_range: tuple[float, float]
    margin: float
    period_margin: float
    tried: pl.DataFrame


def recommend(trials: Trials, base: Setup, method: str, posts: float, period: timedelta) -> Advice:
    """Spend `posts` in each `period` to best effect: first find the window, then the split.

    Of setups within 2% of the best, it takes the one with the largest sample in a window, which
    knows its own recall best.
    """
    lengths = [n for n in trials.usual_lengths() if posts * (n / period) >= _FEWEST_POSTS]
    if not lengths:
        raise TagtideError(
            f"{posts:,.0f} posts in {format_duration(period)} are fewer than {_FEWEST_POSTS} in "
            "the longest window that this recording can test. Give more, or a longer recording."
        )
    since = trials.scored_from(lengths)
    runs: dict[Setup, pl.DataFrame] = {}

    def coverage(setup: Setup) -> float:
        if setup not in runs:
            runs[setup] = trials.windows(setup, method, since)
        return float(trials.score(method, runs[setup])["coverage"].item() or 0)

    def split(length: timedelta, share: float) -> Setup:
        total, stream = posts * (length / period), trials.posts_in(length)
        rate = min(1.0, float(f"{share * total / stream:.3g}"))
        return replace(
            base, window=length, sample_rate=rate, budget=max(1, int(total - rate * stream))
        )

    def best(setups: list[Setup]) -> Setup:
        """The last of those that are as good as any, but for noise."""
        top = max(map(coverage, setups))
        return [setup for setup in setups if coverage(setup) >= top * (1 - _NOISE)][-1]

    length = best([split(length, _FIRST_SHARE) for length in lengths]).window
    chosen = best([split(length, share) for share in SAMPLE_SHARES])
    order = sorted(runs, key=lambda setup: (setup != chosen, setup.window, setup.sample_rate))
    tried = pl.concat(
        trials.score(method, runs[setup]).select(
            pl.lit(format_duration(setup.window)).alias("window"),
            pl.lit(setup.sample_rate).alias("sample_rate"),
            pl.lit(_sample_posts(trials, setup), pl.Int64).alias("sample_posts"),
            pl.lit(setup.budget, pl.Int64).alias("budget"),
            pl.lit(setup == chosen).alias("recommended"),
            pl.exclude("method", "keywords", "tracked", "sampled"),
        )
        for setup in order
    )
    recall = (pl.col("tracked_on_topic") / pl.col("on_topic")).fill_nan(None)
    low, high = (runs[chosen].select(recall.quantile(q)).item() or 0.0 for q in (0.1, 0.9))
    return Advice(
        setup=chosen,
        sample_posts=_sample_posts(trials, chosen),
        recall=coverage(chosen),
        usual_range=(low, high),
        margin=_margin(runs[chosen], chosen.sample_rate, 1),
        period_margin=_margin(runs[chosen], chosen.sample_rate, period / chosen.window),
        tried=tried,
    )


def _sample_posts(trials: Trials, setup: Setup) -> int:
    return max(1, round(setup.sample_rate * trials.posts_in(setup.window)))


def _margin(windows: pl.DataFrame, rate: float, count: float) -> float:
    """Half the width of the recall interval over `count` average windows."""
    caught, on_topic = windows.select(pl.mean("tracked_on_topic", "on_topic") * count).row(0)
    return Tally(caught, on_topic - caught, 0, 0, 1 / rate, True).as_recall().width / 2
