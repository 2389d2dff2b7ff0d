"""The one entry to every method of choosing keywords."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from tagtide.keywords.observed import Observed
from tagtide.keywords.selection import YIELD, Selection
from tagtide.text.index import index_words

METHODS = ("auto", "atm", "bh1", "bh2", "bh3", "manual", "sample")


def select_keywords(
    past: Sequence[Observed],
    *,
    method: str = "auto",
    max_keywords: int,
    budget: int | None,
    examples: pl.DataFrame | None = None,
    classify: Callable[[pl.Series], ArrayLike] | None = None,
    pin: Sequence[str] = (),
    ban: Sequence[str] = (),
    manual: Sequence[str] = (),
    tags_only: bool = False,
    min_posts: int = 1,
) -> Selection:
    """Choose the keywords for the window that follows `past`, which is oldest first."""
    frames = [o.sample.select("text", "on_topic", "weight") for o in past[-3:] if o.sample.height]
    if not frames and examples is not None:
        frames = [examples.select("text", "on_topic", weight=pl.lit(1.0))]
    found = pl.DataFrame(schema=YIELD)
    if frames and method not in ("manual", "sample"):
        posts = pl.concat(frames)
        vocabulary, matrix = index_words(posts["text"], min_posts=min_posts)
        weight = posts["weight"].to_numpy().astype(np.float64) / len(frames)
        found = (
            pl.DataFrame(
                [
                    vocabulary.to_list(),
                    weight @ matrix,
                    (weight * posts["on_topic"].to_numpy()) @ matrix,
                ],
                YIELD,
                orient="col",
            )
            .filter(pl.col("expected_on_topic") > pl.col("expected_posts") / 2)
            .sort("expected_on_topic", "keyword", descending=[True, False])
        )
    given = [*pin, *(manual if method == "manual" else ())]
    frame = pl.concat(
        [pl.DataFrame([(word, 0.0, 0.0) for word in given], YIELD, orient="row"), found]
    )
    frame = (
        frame.filter(~pl.col("keyword").is_in(list(ban)))
        .unique("keyword", maintain_order=True)
        .head(max_keywords)
    )
    return Selection(
        frame, float(frame["expected_posts"].sum()), float(frame["expected_on_topic"].sum())
    )
