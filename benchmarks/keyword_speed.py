"""Selection over 5 million posts, and against two libraries for submodular selection."""

from datetime import timedelta

import numpy as np
import polars as pl
from apricot import MaxCoverageSelection
from scipy import sparse
from submodlib import SetCoverFunction

from benchmarks.harness import Page, best_seconds
from benchmarks.streams import classified, classifier
from tagtide.keywords import MEMORY, Observed, baselines, greedy, select_keywords, simulate
from tagtide.keywords.auto import auto
from tagtide.keywords.evidence import Evidence
from tagtide.keywords.observed import Seen, thin
from tagtide.keywords.pool import pool_of
from tagtide.keywords.selection import Request
from tagtide.text.index import WordIndex, index_words
from tagtide.windows import Window

POSTS = 5_000_000
CANDIDATES = 26_000
BUDGET = 150_000


def _corpus() -> tuple[Window, pl.DataFrame]:
    """Real posts drawn with replacement. A mention keeps each text distinct."""
    real = pl.concat(
        classified(name, "disaster").posts.select("created_at", "text", "on_topic", "score")
        for name in ("ira_2016", "twitter_sample_2011")
    )
    window = Window.containing(real["created_at"][0], timedelta(hours=1))
    number = pl.int_range(pl.len()).cast(pl.String)
    return window, real.sample(POSTS, with_replacement=True, seed=0).with_columns(
        id=number,
        created_at=window.start,
        text=pl.col("text") + " @u" + number,
        lang=pl.lit("en"),
        tags=pl.lit([], pl.List(pl.String)),
        weight=1.0,
    )


def _coverage(targets: sparse.csr_array, chosen) -> float:
    return round(float(np.mean(np.diff(targets[:, chosen].indptr) > 0)), 4)


def _large(page: Page, window: Window, posts: pl.DataFrame, index: WordIndex, floor: int) -> None:
    classify = classifier("disaster")[1]

    def atm_from_index(limit):
        return baselines.ranked("atm", Evidence(posts, index), Request(limit, BUDGET), 1)

    def auto_from_index(limit):
        kept = thin(posts.with_row_index("row"))
        evidence = Evidence(kept, index._replace(matrix=index.matrix[kept["row"].to_numpy()]))
        pool = pool_of([(window, Seen.of(evidence, window))], [], None)
        return auto(pool, Request(limit, BUDGET), classify)

    def from_text(method, limit):
        past = [Observed(window, posts, pl.DataFrame(), [])]
        limits = {"max_keywords": limit, "budget": BUDGET, "min_posts": floor}
        return select_keywords(past, method=method, classify=classify, **limits)

    page.table(
        [
            {
                "method": f"`{method}`",
                "keywords": limit,
                "from the index, s (target: 1)": best_seconds(lambda f=from_index, n=limit: f(n)),
                "from raw text, s (target: 15)": best_seconds(
                    lambda m=method, n=limit: from_text(m, n), repeats=1
                ),
            }
            for method, from_index in (("atm", atm_from_index), ("auto", auto_from_index))
            for limit in (20, 400)
        ]
    )


def _submodlib(targets: sparse.csr_array, limit: int) -> list[int]:
    by_word = targets.tocsc()
    sets = [set(posts.tolist()) for posts in np.split(by_word.indices, by_word.indptr[1:-1])]
    function = SetCoverFunction(len(sets), sets, targets.shape[0])
    return [word for word, _ in function.maximize(limit, "LazyGreedy", show_progress=False)]


def _apricot(targets: sparse.csr_array, limit: int) -> np.ndarray:
    by_word = sparse.csr_matrix(targets.T, dtype=np.float64)
    return MaxCoverageSelection(limit, optimizer="lazy").fit(by_word).ranking


def _ours(targets: sparse.csr_array, limit: int) -> np.ndarray:
    return greedy.cardinality_greedy(targets, np.ones(targets.shape[0]), limit)


def _rivals(page: Page, targets: sparse.csr_array) -> None:
    tiny = sparse.csr_array(np.eye(4))
    compiling = best_seconds(lambda: _apricot(tiny, 2))
    rows = []
    for limit in (20, 400):
        for name, choose in {
            "tagtide": _ours,
            "submodlib": _submodlib,
            "apricot": _apricot,
        }.items():
            seconds = best_seconds(lambda f=choose, n=limit: f(targets, n))
            if name == "tagtide":
                our_seconds = seconds
            row = {"keywords": limit, "library": name, "seconds": seconds}
            if name == "apricot":
                row["less compiling"] = seconds = max(0.0, seconds - compiling)
            row["times ours (target: 2)"] = seconds / our_seconds
            rows.append(row | {"coverage": str(_coverage(targets, choose(targets, limit)))})
    page.table(rows)


def _small(page: Page) -> None:
    posts, examples, classify = classified("ira_2016", "disaster")
    options = {"examples": examples, "classify": classify, "budget": 10}
    past: list[Observed] = []
    hourly = {"window": timedelta(hours=1), "sample_rate": 0.1, "on_window": past.append}
    simulate(posts[200_000:220_000], max_keywords=20, **hourly, **options)
    page.text(f"`auto` over {min(len(past), MEMORY)} remembered hours of `stream_ira_2016`.")
    rows = []
    for limit in (20, 400):
        seconds = best_seconds(lambda n=limit: select_keywords(past, max_keywords=n, **options), 10)
        rows.append({"keywords": limit, "ms": 1000 * seconds})
    page.table(rows)


def main() -> None:
    page = Page("keyword_speed", "Speed of keyword selection")
    window, posts = _corpus()
    vocabulary, matrix = index_words(posts["text"], posts["lang"])
    uses = np.bincount(matrix.indices)
    common = np.sort(np.argsort(-uses, kind="stable")[:CANDIDATES])
    index = WordIndex(vocabulary.gather(common), matrix[:, common])
    page.text(f"""
        ## Five million posts

        {POSTS:,} posts drawn with replacement from two real streams, {posts["on_topic"].mean():.1%}
        of them on topic. The index holds the {CANDIDATES:,} commonest words, and the budget is
        {BUDGET:,}. Classifying the posts is not timed. `atm` reads every post. `auto` reads a
        weighted subsample of so large a window, and drawing it is timed. Li, Wang and Chang report
        23.7 s at this size, on a 2.8 GHz i7-2640M.
    """)
    _large(page, window, posts, index, int(uses[common].min()))
    page.text("""
        ## A keyword limit alone

        Algorithm 3, from the same sparse matrix of that corpus's on-topic posts, with each
        library's lazy greedy. Converting the matrix is timed. apricot compiles on every call, so
        its time on a 4 by 4 matrix is taken off.
    """)
    _rivals(page, index.matrix[posts["on_topic"].to_numpy()])
    page.text("## A small window")
    _small(page)
    page.save()


if __name__ == "__main__":
    main()
