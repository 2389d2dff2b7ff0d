"""Comparing keyword methods and settings on a recording. Nothing is stored."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import polars as pl

from tagtide.comparison import HINDSIGHT, SWEEPS, Advice, Setup, Sweep, Trials, recommend
from tagtide.comparison.advice import SAMPLE_SHARES
from tagtide.errors import TagtideError
from tagtide.jobs.judging import judge
from tagtide.jobs.keywords import post_price
from tagtide.jobs.recordings import open_recording
from tagtide.jobs.topics import load_topic
from tagtide.keywords import METHODS
from tagtide.messages import progress, say
from tagtide.readers import ColumnNames
from tagtide.settings import Settings, overridden
from tagtide.sources.recording import Recording
from tagtide.text.matching import in_languages
from tagtide.windows import format_duration, parse_duration
from tagtide.workspace import Workspace

MOST_VALUES = 20
SCALING = "If the file is a 1% sample of the platform, plan with 1% of the money, and so on."


class WholeStream(TagtideError):
    """The money is enough for every post, so there is nothing to split."""


class Comparison:
    """A file's posts, classified once, on which methods and settings can be tried.

    Coverage is the share of the on-topic posts that were tracked, relative to the classifier.
    """

    def __init__(
        self,
        workspace: Workspace,
        file: str | os.PathLike[str],
        topic: str,
        settings: Settings | None = None,
        *,
        columns: ColumnNames | None = None,
        price: float | None = None,
    ) -> None:
        self._settings = settings = settings or workspace.settings()
        self._tracking = tracking = settings.tracking_for(topic)
        classifier = load_topic(workspace, topic)
        recording = open_recording(workspace, file, columns)
        with progress(f"Classifying {recording.posts.height:,} posts"):
            posts = judge(classifier, recording.posts.filter(in_languages(tracking.languages)))
        if not posts["on_topic"].any():
            raise TagtideError(
                f"No post in {recording.name} is about {topic}, so there is no coverage to compare."
            )
        self._manual = tracking.manual or classifier.keywords or ()
        # A topic of exact names is tracked by those names, whatever the setting.
        self._own_method = "manual" if classifier.keywords else tracking.method
        self._setup = Setup(
            settings.window_length,
            settings.sampling.rate,
            tracking.max_keywords,
            tracking.budget,
            settings.sampling.sampler,
        )
        self._trials = Trials(
            Recording(posts, recording.name),
            post_price(settings) if price is None else price,
            examples=classifier.examples,
            classify=classifier.classify,
            pin=tracking.pin,
            ban=tracking.ban,
            manual=self._manual,
        )

    @property
    def post_price(self) -> float:
        return self._trials.post_price

    def methods(self, names: Sequence[str] = ()) -> pl.DataFrame:
        """One row for each method (by default, all), then `hindsight`, the ceiling."""
        names = self._methods(names)
        self._announce([self._setup.window])
        with self._progress(len(names)):
            return self._trials.side_by_side(self._setup, names)

    def sweep(
        self, setting: Sweep, values: Sequence[object] = (), names: Sequence[str] = ()
    ) -> pl.DataFrame:
        """The same at several values of `max_keywords`, `budget`, `sample_rate` or `window`."""
        if setting not in SWEEPS or len(values) > MOST_VALUES:
            raise TagtideError(f"Sweep up to {MOST_VALUES} values of one of: {', '.join(SWEEPS)}.")
        names = self._methods(names)
        checked = sorted({self._checked(setting, value) for value in values})
        checked = checked or self._trials.usual_values(self._setup, setting)
        self._announce(checked if setting == "window" else [self._setup.window])
        with self._progress(len(names) * len(checked)):
            return self._trials.sweep(self._setup, names, setting, checked)

    def recommend(
        self, *, posts: int | None = None, dollars: float | None = None, period: str = "30d"
    ) -> Advice:
        """The window and split that make most of so many `posts`, or `dollars`, in each `period`.

        With neither, it keeps to what the settings' sample and budget would fetch.
        """
        length = parse_duration(period)
        total = self._posts_to_spend(posts, dollars, length)
        recording = self._trials.recording
        if total >= (stream := recording.posts.height * (length / recording.span.length)):
            raise WholeStream(
                f"{total:,.0f} posts in {period} buy the whole of a stream as busy as this file: "
                f"about {stream:,.0f} posts, or ${stream * self.post_price:,.0f}. So no budget is "
                f"needed, and `tagtide replay` with none gives the keywords.\n{SCALING}"
            )
        with self._progress(len(self._trials.usual_lengths()) + len(SAMPLE_SHARES) - 1):
            return recommend(self._trials, self._setup, self._own_method, total, length)

    def _posts_to_spend(self, posts: int | None, dollars: float | None, period: timedelta) -> float:
        setup = self._setup
        if posts and dollars:
            raise TagtideError("Give the budget in posts or in dollars, not both.")
        if dollars and not self.post_price:
            raise TagtideError("A budget in dollars needs a price above 0.")
        if posts or dollars:
            return posts or (dollars or 0) / self.post_price
        if setup.budget is None:
            raise TagtideError(
                "Say what there is to spend: --dollars or --posts, in each --period."
            )
        sampled = setup.sample_rate * self._trials.posts_in(setup.window)
        return (setup.budget + sampled) * (period / setup.window)

    def _methods(self, names: Sequence[str]) -> list[str]:
        if unknown := set(names) - {*METHODS, HINDSIGHT}:
            raise TagtideError(f"There is no method {min(unknown)!r}. Use: {', '.join(METHODS)}.")
        if "manual" in names and not self._manual:
            raise TagtideError("The manual method needs keywords. Give them with --keywords FILE.")
        usual = [name for name in METHODS if name != "manual" or self._manual]
        return list(dict.fromkeys([*(names or usual), HINDSIGHT]))

    def _checked(self, setting: Sweep, value: object) -> Any:
        if setting == "window":
            return parse_duration(str(value))
        if setting == "sample_rate":
            return overridden(self._settings.sampling, rate=value).rate
        return getattr(overridden(self._tracking, **{setting: value}), setting)

    def _announce(self, lengths: Sequence[timedelta]) -> None:
        since = self._trials.scored_from(lengths)
        posts = self._trials.recording.posts.filter(pl.col("created_at") >= since)
        say(
            f"Scoring windows of {', '.join(map(format_duration, lengths))} from "
            f"{since:%Y-%m-%d %H:%M} UTC, after a warm-up: {posts.height:,} posts, "
            f"{posts['on_topic'].sum():,} on topic."
        )

    @contextmanager
    def _progress(self, runs: int) -> Iterator[None]:
        with progress(f"Running {runs} trials", runs) as advance:
            self._trials.on_progress = advance
            yield
