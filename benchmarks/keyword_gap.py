"""Our optimiser against the exact optimum of the paper's problem."""

from itertools import product

import numpy as np
import polars as pl

from benchmarks.harness import Page
from benchmarks.streams import classified
from tagtide.keywords import optimality_gap

SAMPLES = [
    ("ira_2016", "disaster", 2_000),
    ("ira_2016", "disaster", 19_000),
    ("ira_2016", "sport", 19_000),
    ("congress_2021", "disaster", 2_000),
    ("congress_2021", "sport", 19_000),
    ("twitter_sample_2011", "disaster", 10_000),
]


def main() -> None:
    page = Page("keyword_gap", "The optimiser's gap on the paper's problem")
    page.text("""
        One sample, single words, a keyword limit, and a budget on the words' summed volumes. Each
        sample is a run of posts from the middle of a stream, and a word must be in two of them.
        HiGHS has 10 s for the exact optimum; failing that, the bound is the linear relaxation's,
        which no set of keywords need reach.
    """)
    rows = []
    for (stream, topic, size), limit, share in product(SAMPLES, (20, 400), (0.03, 0.1)):
        posts = classified(stream, topic).posts
        sample = posts.slice(posts.height // 2, size).with_columns(weight=pl.lit(1.0))
        budget = round(size * share)
        found = optimality_gap(sample, max_keywords=limit, budget=budget, min_posts=2, seconds=10)
        rows.append(
            {
                "stream": stream,
                "topic": topic,
                "posts": size,
                "keywords": limit,
                "budget": budget,
                "bound": found.bound,
                "kind": "exact" if found.is_exact else "linear",
                "ours": found.coverage,
                "gap, %": round(100 * found.gap, 2),
                "`atm`": found.atm_coverage,
                "`atm` gap, %": round(100 * (1 - found.atm_coverage / found.bound), 2),
            }
        )
    ours, papers = ([row[name] for row in rows] for name in ("gap, %", "`atm` gap, %"))
    page.table(
        [
            {"gap": "ours, mean", "measured": f"{np.mean(ours):.2f}%", "target": "at most 2%"},
            {"gap": "ours, worst", "measured": f"{max(ours):.2f}%"},
            {"gap": "`atm`, mean", "measured": f"{np.mean(papers):.2f}%"},
        ]
    )
    page.table(rows)
    page.save()


if __name__ == "__main__":
    main()
