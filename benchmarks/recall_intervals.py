"""Whether each window's recall interval holds the true value, and how wide it is."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.harness import Page
from benchmarks.streams import classified
from tagtide.keywords import Observed, simulate
from tagtide.sampling import draw_sample, estimate_recall, overall_recall
from tagtide.sampling.intervals import wilson
from tagtide.settings import Sampling
from tagtide.sources.recording import Recording
from tagtide.text import keywords_in
from tagtide.windows import Window, parse_duration

FRESH_SAMPLES = 3


class Case(NamedTuple):
    stream: str
    topic: str
    window: str
    rate: float
    max_keywords: int
    budget: int
    first_posts: int | None = None

    def row(self) -> dict[str, object]:
        names = ("stream", "topic", "window", "rate", "keywords", "budget")
        return dict(zip(names, self, strict=False))


CASES = [
    Case("ira_2016", "disaster", "7d", 0.1, 20, 569),
    Case("ira_2016", "disaster", "7d", 0.1, 400, 1897),
    Case("ira_2016", "disaster", "1d", 0.1, 100, 200, 200_000),
    Case("ira_2016", "disaster", "1h", 0.1, 50, 10, 30_000),
    Case("ira_2016", "sport", "7d", 0.01, 100, 1000),
    Case("congress_2021", "disaster", "7d", 0.3, 100, 600),
    Case("congress_2021", "sport", "1d", 0.1, 20, 50, 60_000),
    Case("twitter_sample_2011", "disaster", "1m", 0.1, 20, 100),
    Case("twitter_sample_2011", "sport", "1m", 0.5, 100, 200),
]


class Replayed:
    """One replay, whose windows can be sampled afresh: a sample never steers its own window."""

    def __init__(self, case: Case) -> None:
        posts, examples, classify = classified(case.stream, case.topic)
        self.case, self.posts = case, posts[: case.first_posts]
        self.seen: list[Observed] = []
        counts = simulate(
            self.posts,
            window=parse_duration(case.window),
            sample_rate=case.rate,
            max_keywords=case.max_keywords,
            budget=case.budget,
            examples=examples,
            classify=classify,
            on_window=self.seen.append,
        )
        self.on_topic = counts["on_topic"].to_list()
        self.matched = counts["matched_on_topic"].to_list()

    def resampled(self, draw: int, sampler: str = "uniform") -> Iterator[Observed]:
        salted = Recording(self.posts.with_columns(id=pl.col("id") + f"/{draw}"))
        for seen in self.seen:
            sample = draw_sample(
                salted, seen.window, Sampling(rate=self.case.rate, sampler=sampler)
            )
            yield replace(
                seen, sample=sample.with_columns(pl.col("id").str.strip_suffix(f"/{draw}"))
            )

    def scored(self, windows, sampler: str = "uniform", outage: float = 0) -> pl.DataFrame:
        random, rows = np.random.default_rng(0), []
        for seen, on_topic in zip(windows, self.on_topic, strict=True):
            start = seen.window.start + seen.window.length * (1 - outage) * random.random()
            gap = Window(start, start + seen.window.length * outage)
            is_up = ~pl.col("created_at").is_between(gap.start, gap.end, "left")
            seen = replace(
                seen, sample=seen.sample.filter(is_up), tracked=seen.tracked.filter(is_up)
            )
            sampled = seen.sample.filter("on_topic")["id"].is_in(seen.tracked["id"].implode())
            low, high = wilson(sampled.sum(), (~sampled).sum())
            counts = {
                "on_topic": seen.tracked["on_topic"].sum(),
                "all": on_topic,
                "wilson": high - low,
            }
            rows.append(asdict(estimate_recall(seen, sampler=sampler, outages=[gap])) | counts)
        return pl.DataFrame(rows, infer_schema_length=None)

    def flattered(self) -> dict[str, object]:
        """Keywords scored on the last sample that chose them, and on their own window."""
        hits = [
            keywords_in(before.sample.filter("on_topic"), now.keywords).list.len() > 0
            for before, now in pairwise(self.seen)
        ]
        return {
            "matched in the sample before": pl.concat(hits).mean(),
            "matched in the window": sum(self.matched[1:]) / sum(self.on_topic[1:]),
        }


def summary(own: pl.DataFrame | None, fresh: list[pl.DataFrame]) -> dict[str, object]:
    draws = fresh if own is None else [own, *fresh]
    holds = (pl.col("on_topic") / pl.col("all")).is_between("recall_low", "recall_high").mean()
    ratio = (pl.col("recall_high") - pl.col("recall_low")) / pl.col("wilson")
    given = pl.concat(draws, how="vertical_relaxed").drop_nulls("recall")
    whole = [(overall_recall(d.to_dicts()), d["on_topic"].sum() / d["all"].sum()) for d in draws]
    held = sum(found.recall_low <= truth <= found.recall_high for found, truth in whole)
    return {
        "windows": draws[0].height,
        "with a figure": given.height / sum(map(len, draws)),
        **({} if own is None else {"holds, own": own.drop_nulls("recall").select(holds).item()}),
        "holds": given.select(holds).item(),
        "width / Wilson's": given.select(ratio.mean()).item(),
        "over 1.5": given.select((ratio > 1.5).mean()).item(),
        "overall holds": f"{held} of {len(draws)}",
    }


def main() -> None:
    page = Page("recall_intervals", "Recall intervals")
    page.text(f"""
        **Targets:** the 95% interval holds the true recall in at least 90% of windows, at no more
        than 1.5 times the width of Wilson's interval on the same sample.

        Each case is a replay with the default method and a TF-IDF classifier; short windows use the
        start of their stream. Each window is scored with the replay's **own** sample, and with
        {FRESH_SAMPLES} fresh ones, since a few dozen windows are too few to measure 90%. **Holds**
        is over all of those, in the windows **with a figure**: those whose sample has an on-topic
        post. The width is the mean ratio, and **over 1.5** the share of windows past that.
        **Overall** is the interval for the whole replay.
    """)
    replays = [Replayed(case) for case in CASES]
    redrawn = [[list(r.resampled(draw)) for draw in range(FRESH_SAMPLES)] for r in replays]
    page.table(
        [
            r.case.row() | summary(r.scored(r.seen), [r.scored(windows) for windows in fresh])
            for r, fresh in zip(replays, redrawn, strict=True)
        ]
    )
    page.text("""
        ## Walks and outages

        The second case again. A walk's posts count for less than one each, which Wilson's interval
        on the plain counts ignores. The outage takes a random tenth of each window from both sample
        and tracking, and Wilson's knows nothing of it.
    """)
    weekly = replays[1]
    others = {
        sampler: [
            weekly.scored(weekly.resampled(n, sampler), sampler) for n in range(FRESH_SAMPLES)
        ]
        for sampler in ("walk", "weighted-walk")
    } | {"outage": [weekly.scored(windows, outage=0.1) for windows in redrawn[1]]}
    page.table([{"case": name} | summary(None, draws) for name, draws in others.items()])
    page.text("""
        ## Scoring keywords on a sample that chose them

        The share of on-topic posts that the keywords match, before the budget drops any.
    """)
    page.table([r.case.row() | r.flattered() for r in replays])
    page.save()


if __name__ == "__main__":
    main()
