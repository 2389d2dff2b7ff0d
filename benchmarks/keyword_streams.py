"""Every method on every stream, and whether higher limits ever do worse."""

from datetime import timedelta
from itertools import pairwise

import numpy as np

from benchmarks.harness import Page
from benchmarks.keyword_coverage import Score, best_atm, score
from benchmarks.streams import Classified, classified
from tagtide.windows import parse_duration

# Stream, window, and the first and last row used, which keep the short windows' runs short.
STRETCHES = [
    ("ira_2016", "7d", 0, None),
    ("ira_2016", "1d", 300_000, 420_000),
    ("ira_2016", "1h", 400_000, 412_000),
    ("congress_2021", "7d", 140_000, None),
    ("congress_2021", "1h", 240_000, 245_000),
    ("twitter_sample_2011", "2m", 0, None),
    ("twitter_sample_2011", "30s", 0, None),
    ("twitter_sample_minutes", "10s", 0, 8_286),
]
SWEPT = [("ira_2016", "1d", 300_000, 420_000), ("twitter_sample_2011", "2m", 0, None)]
TOPICS = ("disaster", "sport")
RIVALS = ("bh1", "bh2", "bh3", "manual", "sample")


def _stretch(topic: str, name: str, window: str, first: int, last: int | None):
    """The posts, and settings whose budget is a tenth of the mean window."""
    stream = classified(name, topic)
    posts = stream.posts[first:last]
    length: timedelta = parse_duration(window)
    size = posts.height / posts["created_at"].dt.truncate(window).n_unique()
    setup = {"window": length, "sample_rate": 0.1, "max_keywords": 50, "budget": round(size / 10)}
    return Classified(posts, stream.examples, stream.classify), setup


def _lead(one: Score, other: Score) -> tuple[float, float]:
    """The mean difference between the same windows, and its standard error."""
    difference = one.first - other.first
    return float(difference.mean()), float(difference.std(ddof=1) / np.sqrt(len(difference)))


def _verdict(leads: list[tuple[float, float]]) -> str:
    behind = sum(lead < 0 for lead, _ in leads)
    clearly = sum(lead < -2 * error for lead, error in leads)
    return (
        f"{behind} of {len(leads)}, and by more than two standard errors in {clearly} (target: 0)"
    )


def _rivals(page: Page) -> None:
    rows, leads = [], []
    for topic in TOPICS:
        for stretch in STRETCHES:
            stream, setup = _stretch(topic, *stretch)
            ours = score(stream, **setup)
            others = {"atm": best_atm(stream, (1, 2, 3, 5), **setup)[1]}
            others |= {
                method: score(stream, method, **setup)
                for method in RIVALS
                if topic == "disaster" or method != "manual"
            }
            leads.append(_lead(ours, max(others.values(), key=lambda one: one.first.mean())))
            rows.append(
                {"topic": topic, "stream": stretch[0], "window": stretch[1]}
                | {"windows": len(ours.first), "budget": setup["budget"]}
                | {"`auto`": ours.first.mean(), "`auto`, paced": ours.paced.mean()}
                | {"lead over the best": "{:+.3f} ± {:.3f}".format(*leads[-1])}
                | {f"`{method}`": other.first.mean() for method, other in others.items()}
            )
    page.text(f"Rows where `auto` is behind the best other method: {_verdict(leads)}.")
    page.table(rows)


def _limits(page: Page) -> None:
    rows, leads = [], []
    for topic in TOPICS:
        for stretch in SWEPT:
            stream, setup = _stretch(topic, *stretch)
            budgets = [round(setup["budget"] * times) for times in (0.1, 0.3, 1, 3, 10)]
            for limit, values in {"max_keywords": [5, 20, 100, 400], "budget": budgets}.items():
                scores = [score(stream, **setup | {limit: value}) for value in values]
                leads += [_lead(higher, lower) for lower, higher in pairwise(scores)]
                rows.append(
                    {
                        "topic": topic,
                        "stream": stretch[0],
                        "limit": f"`{limit}`",
                        "values": ", ".join(map(str, values)),
                        "coverage": ", ".join(f"{one.first.mean():.3f}" for one in scores),
                    }
                )
    page.text(f"Steps up that lower coverage: {_verdict(leads)}.")
    page.table(rows)


def main() -> None:
    page = Page("keyword_streams", "Keyword methods on every stream")
    page.text("""
        Coverage as on the [weekly page](keyword_coverage.md), with a 10% sample, 50 keywords and a
        budget of a tenth of the mean window. Windows with no on-topic post are not scored. Sport
        is trained on `labelled_tweettopic_19`. `atm` has the best of four rare-word floors.
        `manual` is the first 50 lines of the CrisisLex list, which has no sport. The ± is the
        standard error of the difference over windows.
    """)
    page.text("## Against the baselines")
    _rivals(page)
    page.text("## Higher limits")
    _limits(page)
    page.save()


if __name__ == "__main__":
    main()
