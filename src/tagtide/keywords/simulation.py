"""The hourly loop in memory, over posts whose class is already known."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

import polars as pl

from tagtide.keywords.auto import hindsight
from tagtide.keywords.evidence import Evidence
from tagtide.keywords.methods import request_for, select_keywords
from tagtide.keywords.observed import MEMORY, Observed
from tagtide.keywords.pacing import Pacer
from tagtide.keywords.selection import Selection
from tagtide.sources.recording import Recording


def simulate(
    posts: pl.DataFrame,
    *,
    window: timedelta,
    sample_rate: float,
    max_keywords: int,
    budget: int | None,
    method: str = "auto",
    samples: pl.DataFrame | None = None,
    on_window: Callable[[Observed], object] | None = None,
    pin: Sequence[str] = (),
    ban: Sequence[str] = (),
    tags_only: bool = False,
    **options: Any,
) -> pl.DataFrame:
    """Sample, select, match and pace each window of a recording, as a replay does.

    `posts` has id, created_at, text, lang, tags, on_topic and score. `samples` (id, weight) takes
    the place of the uniform sample. `method` may also be `hindsight`, which sees the window that
    it chooses for. Other options go to `select_keywords`.

    The result has a row a window: its `keywords`, and counts of all `posts`, those `sampled`,
    `matched` and `tracked` after pacing. `on_topic`, `matched_on_topic` and `tracked_on_topic`
    count those on topic, and `first_on_topic` those among the first `budget` matches. For the
    method `sample`, the sample is what matched.
    """
    if "source" not in posts.columns:
        posts = posts.with_columns(source=pl.lit("recording"))
    recording = Recording(posts)
    request = request_for(max_keywords, budget, tuple(pin), tuple(ban), tags_only)
    options |= {"max_keywords": max_keywords, "budget": budget, "pin": pin, "ban": ban}
    past: list[Observed] = []
    rows = []
    for span in recording.windows(window):
        everything = recording.everything(span)
        if samples is None:
            sample = recording.sample(span, sample_rate)
        else:
            sample = everything.join(samples.select("id", "weight"), "id", maintain_order="left")

        if method != "hindsight":
            chosen = select_keywords(past, method=method, tags_only=tags_only, **options)
        elif everything["on_topic"].any():
            chosen = hindsight(Evidence.of(everything.with_columns(weight=1.0), tags_only), request)
        else:
            chosen = Selection.unmeasured(request.pin)
        matched = recording.filter(span, chosen.keywords)
        tracked = Pacer(span, budget, chosen).admit(matched)
        past = [*past, Observed(span, sample, tracked, chosen.keywords)][-MEMORY:]
        if on_window:
            on_window(past[-1])

        if method == "sample":
            matched, tracked = sample, sample[:budget]
        rows.append(
            {
                "window_start": span.start,
                "keywords": chosen.keywords,
                "posts": everything.height,
                "on_topic": everything["on_topic"].sum(),
                "sampled": sample.height,
                "matched": matched.height,
                "matched_on_topic": matched["on_topic"].sum(),
                "first_on_topic": matched["on_topic"][:budget].sum(),
                "tracked": tracked.height,
                "tracked_on_topic": tracked["on_topic"].sum(),
            }
        )
    return pl.DataFrame(rows, schema_overrides={"keywords": pl.List(pl.String)})
