"""The default method against the paper's, on one stream in weekly windows."""

from datetime import timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.harness import DATA, Page
from benchmarks.streams import Classified, classified
from tagtide.keywords import simulate

UNSCORED = 4
LIMITS = [(20, 569), (20, 1_897), (400, 569), (400, 1_897)]
# Sample rate: the target, and the rare-word floors that `atm` may choose from.
SAMPLES = {0.1: (2.25, (2, 3, 5, 8)), 1.0: (1.35, (5, 10, 20, 40))}


class Score(NamedTuple):
    """Coverage in each scored window, by the first matches and after pacing."""

    first: np.ndarray
    paced: np.ndarray
    tracked: float


def score(stream: Classified, method: str = "auto", **setup) -> Score:
    manual = (DATA / "keywords_crisislex.txt").read_text().splitlines()
    options = {"examples": stream.examples, "classify": stream.classify, "manual": manual}
    windows = simulate(stream.posts, method=method, **options | setup)
    windows = windows[UNSCORED:].filter(pl.col("on_topic") > 0)
    first, paced = (windows[f"{n}_on_topic"] / windows["on_topic"] for n in ("first", "tracked"))
    return Score(first.to_numpy(), paced.to_numpy(), windows["tracked"].mean())


def best_atm(stream: Classified, floors: tuple[int, ...], **setup) -> tuple[int, Score]:
    scores = {floor: score(stream, "atm", min_posts=floor, **setup) for floor in floors}
    return max(scores.items(), key=lambda item: item[1].first.mean())


def _section(page: Page, topic: str) -> None:
    stream = classified("ira_2016", topic)
    rows = []
    for limit, budget in LIMITS:
        setup = {"window": timedelta(days=7), "max_keywords": limit, "budget": budget}
        ceiling = score(stream, "hindsight", sample_rate=0.1, **setup).first.mean()
        for rate, (_, floors) in SAMPLES.items():
            floor, papers = best_atm(stream, floors, sample_rate=rate, **setup)
            ours = score(stream, sample_rate=rate, **setup)
            rows.append(
                {
                    "sample": rate,
                    "keywords": limit,
                    "budget": budget,
                    "`atm`": papers.first.mean(),
                    "its floor": floor,
                    "`auto`": ours.first.mean(),
                    "ratio": ours.first.mean() / papers.first.mean(),
                    "`auto`, paced": ours.paced.mean(),
                    "budget spent": f"{ours.tracked / budget:.0%}",
                    "hindsight": ceiling,
                }
            )
    rows.sort(key=lambda row: row["sample"])
    summary = []
    for rate, (target, _) in SAMPLES.items():
        means = pl.DataFrame(rows).filter(pl.col("sample") == rate).mean().row(0, named=True)
        summary.append(
            {
                "sample": rate,
                "mean of the four ratios": means["ratio"],
                "target": target,
                "ratio of the means": means["`auto`"] / means["`atm`"],
                "the same, paced": means["`auto`, paced"] / means["`atm`"],
                "the same, for hindsight": means["hindsight"] / means["`atm`"],
            }
        )
    page.text(f"It calls {stream.posts['on_topic'].mean():.1%} of the stream on topic.")
    page.table(summary)
    page.table(rows)


def main() -> None:
    page = Page("keyword_coverage", "Coverage of the next window")
    page.text("""
        `stream_ira_2016` in 7-day windows, the first four not scored. The classifier is
        scikit-learn's TF-IDF and logistic regression, trained on `labelled_crisislex_t6`. Coverage
        is the on-topic posts among a window's first `budget` matches, as a share of all its
        on-topic posts, averaged over windows. Paced coverage counts the posts that tagtide
        collects instead. In each row `atm` has the best of four rare-word floors. Hindsight
        chooses for a window that it has seen whole. The constants in `auto` were chosen on these
        streams, as one set for [all topics and window lengths](keyword_streams.md).
    """)
    page.text("## A classifier that knows the words in two or more examples")
    _section(page, "disaster")
    page.text("## A classifier that knows every word")
    page.text("""
        These are scikit-learn's defaults. In training, each link's own code dilutes the rest of
        its post; in the stream those codes are unknown, so the remains of a link (`co`, `http`)
        weigh more and tip many posts on topic. No keyword can match a link, which lowers even
        hindsight.
    """)
    _section(page, "disaster, every word")
    page.save()


if __name__ == "__main__":
    main()
