"""The hourly loop in memory, over posts whose class is already known."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

import polars as pl

from tagtide.chance import lottery
from tagtide.keywords.methods import select_keywords
from tagtide.keywords.observed import MEMORY, Observed
from tagtide.keywords.pacing import Pacer
from tagtide.text import keywords_in
from tagtide.windows import windows_between


def simulate(
    posts: pl.DataFrame,
    *,
    window: timedelta,
    sample_rate: float,
    max_keywords: int,
    budget: int | None,
    method: str = "auto",
    on_window: Callable[[Observed], object] | None = None,
    **options: Any,
) -> pl.DataFrame:
    """Sample, select, match and pace each window of a recording. One row a window."""
    past: list[Observed] = []
    rows = []
    for span in windows_between(posts["created_at"][0], posts["created_at"][-1], window):
        here = posts.filter(pl.col("created_at").is_between(span.start, span.end, "left"))
        sample = here.filter(lottery(here["id"], "sample") < sample_rate).with_columns(
            weight=1 / sample_rate
        )
        chosen = select_keywords(
            past, method=method, max_keywords=max_keywords, budget=budget, **options
        )
        matches = here.with_columns(keywords=keywords_in(here, chosen.keywords)).filter(
            pl.col("keywords").list.len() > 0
        )
        tracked = Pacer(span, budget, chosen).admit(matches)
        first = (sample if method == "sample" else matches)[:budget]
        rows.append(
            {
                "window_start": span.start,
                "keywords": chosen.keywords,
                "posts": here.height,
                "on_topic": here["on_topic"].sum(),
                "sampled": sample.height,
                "matched": matches.height,
                "matched_on_topic": matches["on_topic"].sum(),
                "first_on_topic": first["on_topic"].sum(),
                "tracked": tracked.height,
                "tracked_on_topic": tracked["on_topic"].sum(),
            }
        )
        past = [*past, Observed(span, sample, tracked, chosen.keywords)][-MEMORY:]
        if on_window:
            on_window(past[-1])
    return pl.DataFrame(rows, schema_overrides={"keywords": pl.List(pl.String)})
