"""B-cubed F1, and the labelled sets that events are measured on."""

import numpy as np
import polars as pl


def b_cubed(truth: pl.Series, parts: pl.Series) -> float:
    """F1 over the posts that have a true event. A post in no part is a group of one.

    Posts with no true event are not scored, but they lower the precision of a part that has them.
    """
    alone = pl.col("part").is_null()
    both = pl.len().over("truth", "part")
    precision, recall = (
        pl.DataFrame({"truth": truth, "part": parts})
        .select(
            "truth",
            precision=pl.when(alone).then(1).otherwise(both / pl.len().over("part")),
            recall=pl.when(alone).then(1).otherwise(both) / pl.len().over("truth"),
        )
        .drop_nulls("truth")
        .select("precision", "recall")
        .mean()
        .row(0)
    )
    return 2 * precision * recall / (precision + recall)


def uneven_subset(posts: pl.DataFrame, events: int, seed: int) -> pl.DataFrame:
    """Some events at random: the first whole, the last cut to a tenth, the others in between."""
    names = np.random.default_rng(seed).choice(sorted(set(posts["event"])), events, replace=False)
    return pl.concat(
        posts.filter(event=str(name)).sample(fraction=share, seed=seed)
        for name, share in zip(names, np.geomspace(1, 0.1, events), strict=True)
    )


def kept_out(truth: pl.Series, parts: pl.Series) -> float:
    """The share of unrelated posts that are in no true event's part.

    A part is an event's if it has a tenth of that event, or if most of its posts have an event.
    """
    posts = pl.DataFrame({"truth": truth, "part": parts})
    is_labelled = pl.col("truth").is_not_null()
    has_much = is_labelled & (10 * pl.len().over("truth", "part") >= pl.len().over("truth"))
    posts = posts.with_columns(has_much=has_much)
    is_events = (is_labelled.mean() > 0.5).over("part") | pl.col("has_much").any().over("part")
    joined = is_events & pl.col("part").is_not_null()
    return 1 - posts.select(joined.filter(~is_labelled).mean()).item()
