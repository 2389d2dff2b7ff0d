"""One method under one setup, and tables of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal, get_args

import polars as pl

from tagtide.choices import Sampler
from tagtide.errors import TagtideError
from tagtide.keywords import simulate
from tagtide.sampling import draw_sample
from tagtide.sampling.metered import Metered
from tagtide.settings import Sampling
from tagtide.sources.recording import Recording
from tagtide.windows import Window, format_duration, parse_duration

HINDSIGHT = "hindsight"
Sweep = Literal["max_keywords", "budget", "sample_rate", "window"]
SWEEPS = get_args(Sweep)
WINDOW_LENGTHS = ("1m", "2m", "5m", "15m", "1h", "3h", "6h", "12h", "1d", "3d", "7d", "14d", "28d")
WARM_UP = 4
"""Windows that are not scored, since a method has little past to learn from in them."""
_USUAL_WINDOW_COUNTS = range(5, 401)
_NEED_NO_SAMPLE = ("manual", HINDSIGHT)
_SCORES = pl.Schema(
    {
        "method": pl.String(),
        "coverage": pl.Float64(),
        "on_topic": pl.Int64(),
        "share_on_topic": pl.Float64(),
        "keywords": pl.Float64(),
        "tracked": pl.Int64(),
        "sampled": pl.Int64(),
        "fetched": pl.Int64(),
        "cost_dollars": pl.Float64(),
    }
)


@dataclass(frozen=True)
class Setup:
    window: timedelta
    sample_rate: float
    max_keywords: int
    budget: int | None
    sampler: Sampler = "uniform"


class Trials:
    """Runs of the hourly loop over posts that have `on_topic` and `score`.

    `options` go to `simulate`. `on_progress` is told the share of a run that each window makes.
    """

    def __init__(self, recording: Recording, post_price: float, **options: Any) -> None:
        self.recording = recording
        self.post_price = post_price
        self.on_progress: Callable[[float], object] = lambda _: None
        self._options = options
        self._samples: dict[tuple[object, ...], tuple[pl.DataFrame, pl.Series]] = {}

    def scored_from(self, lengths: Sequence[timedelta]) -> datetime:
        """When the warm-up ends: after four of the longest windows, or a quarter of them."""
        windows = list(self.recording.windows(max(lengths)))
        if len(windows) < 2:
            raise TagtideError(
                f"{self.recording.name} fits in one window of {format_duration(max(lengths))}, and "
                "keywords are judged on the window after. Use a shorter --window."
            )
        return windows[min(WARM_UP, max(1, len(windows) // 4))].start

    def usual_lengths(self) -> list[timedelta]:
        """Window lengths that the recording is long enough for, and that are quick to try."""
        span = self.recording.span.length
        lengths = [
            n for n in map(parse_duration, WINDOW_LENGTHS) if span // n in _USUAL_WINDOW_COUNTS
        ]
        if not lengths:
            raise TagtideError(
                f"No usual window length suits {self.recording.name}, which spans {span}. "
                "Use a recording of at least five minutes, with no stray dates."
            )
        return lengths

    def windows(self, setup: Setup, method: str, since: datetime) -> pl.DataFrame:
        """One row for each scored window, where `sampled` counts all that the sampler fetched."""
        count = len(list(self.recording.windows(setup.window)))
        samples, fetched = (None, None) if setup.sampler == "uniform" else self._sampled(setup)
        rows = simulate(
            self.recording.posts,
            window=setup.window,
            sample_rate=setup.sample_rate,
            max_keywords=setup.max_keywords,
            budget=setup.budget,
            method=method,
            samples=samples,
            on_window=lambda _: self.on_progress(1 / count),
            **self._options,
        )
        if fetched is not None:
            rows = rows.with_columns(sampled=fetched)
        if method == "sample":
            # What it keeps is charged as tracked, which leaves what a walk rejected.
            rows = rows.with_columns(sampled=pl.col("sampled") - pl.col("matched"))
        if method == HINDSIGHT:
            # Knowing the window, it need not hold any budget back for a burst.
            unpaced = pl.col("first_on_topic") > pl.col("tracked_on_topic")
            rows = rows.with_columns(
                tracked=pl.when(unpaced)
                .then(pl.col("matched").clip(0, setup.budget))
                .otherwise("tracked"),
                tracked_on_topic=pl.max_horizontal("first_on_topic", "tracked_on_topic"),
            )
        return rows.filter(pl.col("window_start") >= since)

    def score(self, method: str, windows: pl.DataFrame) -> pl.DataFrame:
        caught, tracked = pl.sum("tracked_on_topic"), pl.sum("tracked")
        fetched = tracked + pl.sum("sampled")
        return windows.select(
            method=pl.lit(method),
            coverage=(caught / pl.sum("on_topic")).fill_nan(None),
            on_topic=caught,
            share_on_topic=(caught / tracked).fill_nan(None),
            keywords=pl.col("keywords").list.len().mean().round(1),
            tracked=tracked,
            sampled=pl.sum("sampled"),
            fetched=fetched,
            cost_dollars=(fetched * self.post_price).round(2),
        ).cast(_SCORES)

    def side_by_side(
        self, setup: Setup, methods: Sequence[str], since: datetime | None = None
    ) -> pl.DataFrame:
        """One row for each method, added up over the scored windows."""
        since = since or self.scored_from([setup.window])
        runs = ((name, self.windows(setup, name, since)) for name in methods)
        return pl.concat(
            self.score(name, rows.with_columns(sampled=0) if name in _NEED_NO_SAMPLE else rows)
            for name, rows in runs
        )

    def sweep(
        self, setup: Setup, methods: Sequence[str], setting: Sweep, values: Sequence[Any]
    ) -> pl.DataFrame:
        """The methods at each value. A longer window gets a budget that is larger in proportion."""
        setups = [replace(setup, **{setting: value}) for value in values]
        if setting == "window" and (budget := setup.budget):
            setups = [
                replace(each, budget=max(1, round(budget * each.window / setup.window)))
                for each in setups
            ]
        since = self.scored_from([each.window for each in setups])
        return pl.concat(
            self.side_by_side(each, methods, since).select(
                pl.lit(format_duration(value) if setting == "window" else value).alias(setting),
                pl.all(),
            )
            for each, value in zip(setups, values, strict=True)
        )

    def usual_values(self, setup: Setup, setting: Sweep) -> list[Any]:
        if setting == "max_keywords":
            return [5, 20, 100, 400]
        if setting == "sample_rate":
            return [0.01, 0.03, 0.1, 0.3, 1.0]
        if setting == "window":
            return self.usual_lengths()
        middle = setup.budget or self.posts_in(setup.window) / 16
        return sorted({max(1, round(middle * factor)) for factor in (0.25, 0.5, 1, 2, 4)})

    def posts_in(self, length: timedelta) -> float:
        """How many posts an average stretch of the recording holds."""
        return self.recording.posts.height * min(1, length / self.recording.span.length)

    def _sampled(self, setup: Setup) -> tuple[pl.DataFrame, pl.Series]:
        """The whole recording's sample, and how many posts it took in each window."""
        key = (setup.window, setup.sample_rate, setup.sampler)
        if key not in self._samples:
            sampling = Sampling.model_validate(
                {"rate": setup.sample_rate, "sampler": setup.sampler}
            )
            drawn = [self._drawn(span, sampling) for span in self.recording.windows(setup.window)]
            samples, counts = zip(*drawn, strict=True)
            self._samples[key] = pl.concat(samples).unique("id", keep="first"), pl.Series(counts)
        return self._samples[key]

    def _drawn(self, window: Window, sampling: Sampling) -> tuple[pl.DataFrame, int]:
        meter = Metered(self.recording)
        sample = draw_sample(meter, window, sampling)
        return sample.select("id", "weight"), meter.fetched.height
