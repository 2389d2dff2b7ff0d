"""The four ways to sample a window. At one rate, all fetch about as many posts."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tagtide.sampling.walk import DEGREE, JUMP_WEIGHT, walk, with_words
from tagtide.sources.base import Source
from tagtide.windows import Window

if TYPE_CHECKING:
    from tagtide.settings import Sampling

SAMPLERS = ("uniform", "walk", "weighted-walk", "biased")
STEPS = 9
"""Posts fetched by keyword for each one that the source's own sample supplies."""
_FEWEST_SEEDS = 10
_FEWEST_BIASED_KEYWORDS = 20
_KEY = ("source", "id")


def draw_sample(source: Source, window: Window, sampling: "Sampling") -> pl.DataFrame:
    """One row for each distinct post, in time order, with the `weight` of posts that it stands for.

    `sampling.rate` is the share of the stream that is fetched, and so paid for. `walk` then
    rejects most of that. A window too small to seed a walk is sampled uniformly.
    """
    if sampling.sampler == "uniform":
        return source.sample(window, sampling.rate)
    seeds = source.sample(window, sampling.rate / (1 + STEPS))
    if seeds.height < _FEWEST_SEEDS:
        return source.sample(window, sampling.rate)
    stream_size = seeds["weight"].sum()
    seeds = with_words(seeds.drop("weight"))
    random = np.random.default_rng(int(window.start.timestamp()) % 2**63)
    if sampling.sampler == "biased":
        drawn = _by_random_keywords(source, window, seeds, sampling.rate, random)
    else:
        visits = walk(source, window, seeds, STEPS, random)
        drawn = (
            _by_rejection(seeds, visits, random)
            if sampling.sampler == "walk"
            else _by_weighting(seeds, visits)
        )
    weight = pl.col("weight")
    # NumPy adds in one order, whatever the thread count.
    scale = float(stream_size) / drawn["weight"].to_numpy().sum()
    return (
        drawn.drop("words")
        .with_columns(weight=weight.first().over(_KEY) * pl.len().over(_KEY) * scale)
        .unique(_KEY, keep="first")
        .sort("created_at", *_KEY)
    )


def _by_rejection(
    seeds: pl.DataFrame, visits: pl.DataFrame, random: np.random.Generator
) -> pl.DataFrame:
    """Algorithm 1. A post with no word is visited too rarely, so it is weighted up instead."""
    acceptance = (1 + JUMP_WEIGHT) / DEGREE
    accepted = visits.filter(acceptance > pl.Series(random.random(visits.height)))
    mean_degree = seeds.select(DEGREE).to_series().to_numpy().mean()
    chance = 1 + STEPS * DEGREE / mean_degree * acceptance.clip(upper_bound=1)
    return pl.concat([seeds, accepted]).with_columns(weight=1 / chance)


def _by_weighting(seeds: pl.DataFrame, visits: pl.DataFrame) -> pl.DataFrame:
    """Keep every visit, weighted by the inverse of its chance as a seed or as a step."""
    mean_degree = seeds.select(DEGREE).to_series().to_numpy().mean()
    return pl.concat([seeds, visits]).with_columns(weight=1 / (1 + STEPS * DEGREE / mean_degree))


def _by_random_keywords(
    source: Source, window: Window, seeds: pl.DataFrame, rate: float, random: np.random.Generator
) -> pl.DataFrame:
    """The paper's foil: the matches of words picked at random, treated as if they were uniform."""
    counts = seeds["words"].explode().drop_nulls().value_counts().sort("words")
    counts = counts[random.permutation(counts.height)]
    # A word's first sighting is why it is here, and says nothing of its volume.
    enough = np.searchsorted((counts["count"].to_numpy() - 1).cumsum(), 1.5 * rate * seeds.height)
    keywords = counts["words"].head(max(int(enough) + 1, _FEWEST_BIASED_KEYWORDS))
    matches = source.filter(window, keywords.to_list())
    kept = matches[random.permutation(matches.height)[: STEPS * seeds.height]]
    drawn = seeds if kept.is_empty() else with_words(kept).select(seeds.columns)
    return drawn.with_columns(weight=1.0)
