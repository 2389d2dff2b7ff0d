"""The four ways to sample a window. At one rate, all fetch about as many posts."""

from collections import Counter
from typing import TYPE_CHECKING, get_args

import numpy as np
import polars as pl

from tagtide.choices import Sampler
from tagtide.posts import KEY
from tagtide.sampling.walk import DEGREE, JUMP_WEIGHT, walk, with_words
from tagtide.sources.base import Source
from tagtide.windows import Window

if TYPE_CHECKING:
    from tagtide.settings import Sampling

SAMPLERS: tuple[Sampler, ...] = get_args(Sampler)
STEPS = 9
"""Posts fetched by keyword for each one that the source's own sample supplies."""
_FEWEST_SEEDS = 10
_BIASED_KEYWORDS = 20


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
        drawn = _by_random_keywords(source, window, seeds, random)
    else:
        visits = walk(source, window, seeds, STEPS, random)
        drawn = _corrected(seeds, visits, random, rejects=sampling.sampler == "walk")
    if drawn.is_empty():
        return drawn.drop("words")
    weight = pl.col("weight")
    # NumPy adds in one order, whatever the thread count.
    scale = float(stream_size) / drawn["weight"].to_numpy().sum()
    return (
        drawn.drop("words")
        .with_columns(weight=weight.first().over(KEY) * pl.len().over(KEY) * scale)
        .unique(KEY, keep="first")
        .sort("created_at", *KEY)
    )


def _corrected(
    seeds: pl.DataFrame, visits: pl.DataFrame, random: np.random.Generator, rejects: bool
) -> pl.DataFrame:
    """The seeds and the visits, each weighted by the inverse of its chance to be either.

    Rejection is Algorithm 1. It evens the chances out, but for posts with no word, which are
    visited too rarely and so keep a higher weight.
    """
    chance = DEGREE
    if rejects:
        chance = DEGREE.clip(upper_bound=1 + JUMP_WEIGHT)
        visits = visits.filter(chance / DEGREE > pl.Series(random.random(visits.height)))
    mean_degree = seeds.select(DEGREE).to_series().to_numpy().mean()
    return pl.concat([seeds, visits]).with_columns(weight=1 / (1 + STEPS * chance / mean_degree))


def _by_random_keywords(
    source: Source, window: Window, seeds: pl.DataFrame, random: np.random.Generator
) -> pl.DataFrame:
    """The paper's foil: the matches of words picked at random, treated as if they were uniform."""
    mentions = seeds["words"].explode().drop_nulls()
    if mentions.is_empty():
        return seeds.with_columns(weight=pl.lit(1.0))
    keywords = mentions.gather(random.integers(len(mentions), size=_BIASED_KEYWORDS))
    wanted = Counter(np.resize(keywords.to_numpy(), STEPS * seeds.height))
    matches = source.draw(window, wanted, int(random.integers(2**63)))
    return with_words(matches.drop("keyword")).with_columns(weight=1.0)
