from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats

from tagtide.posts import as_posts
from tagtide.sampling import SAMPLERS, draw_sample
from tagtide.sampling.metered import Metered
from tagtide.sampling.samplers import STEPS
from tagtide.sampling.walk import JUMP_WEIGHT, walk, with_words
from tagtide.settings import Sampling
from tagtide.sources.recording import Recording
from tagtide.windows import Window

HOUR = Window.containing(datetime(2024, 5, 1, tzinfo=UTC), timedelta(hours=1))
POSTS, WINDOWS = 3_000, 16
LENGTHS = (0, 1, 4, 16)


@pytest.fixture(scope="module")
def stream():
    """Eight equal kinds of post: four lengths, in two vocabularies that share no word."""
    random = np.random.default_rng(0)
    kinds = np.arange(POSTS) % 8
    popularity = 1 / np.arange(1, 201)
    popularity /= popularity.sum()
    texts = [
        " ".join(
            f"{'ab'[kind // 4]}{word}"
            for word in random.choice(200, LENGTHS[kind % 4], replace=False, p=popularity)
        )
        for kind in kinds
    ]
    hour = pl.DataFrame({"text": texts, "kind": kinds, "source": "test"})
    hours = (hour.with_columns(created_at=HOUR.shifted(n).start) for n in range(WINDOWS))
    return Recording(as_posts(pl.concat(hours).with_row_index("id")))


def chance_of_such_shares(samples, expected):
    """Hotelling's test over windows, which are independent where a walk's steps are not."""
    shares = np.array([np.bincount(s["kind"], s["weight"], 8) / s["weight"].sum() for s in samples])
    errors = (shares - expected)[:, 1:]
    count, kinds = errors.shape
    mean = errors.mean(axis=0)
    if not errors.std(axis=0).all():
        return 0.0
    distance = count * mean @ np.linalg.pinv(np.cov(errors.T)) @ mean
    return stats.f.sf(distance * (count - kinds) / (kinds * (count - 1)), kinds, count - kinds)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_every_sampler_but_the_biased_one_is_uniform(stream, sampler):
    sampling = Sampling(rate=0.8, sampler=sampler)
    samples = [draw_sample(stream, HOUR.shifted(n), sampling) for n in range(WINDOWS)]
    chance = chance_of_such_shares(samples, 1 / 8)
    assert chance < 1e-6 if sampler == "biased" else chance > 0.01
    assert np.mean([sample["weight"].sum() for sample in samples]) == pytest.approx(POSTS, rel=0.05)


def test_the_raw_walk_visits_posts_in_proportion_to_their_words(stream):
    visits = []
    for number in range(WINDOWS):
        window = HOUR.shifted(number)
        seeds = with_words(stream.sample(window, 0.1).drop("weight"))
        visited = walk(stream, window, seeds, 4, np.random.default_rng(number))
        visits.append(visited.with_columns(weight=1.0))
    degrees = np.tile(LENGTHS, 2) + JUMP_WEIGHT
    assert chance_of_such_shares(visits, degrees / degrees.sum()) > 0.01
    assert chance_of_such_shares(visits, 1 / 8) < 1e-6


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_sample_is_repeatable_distinct_and_within_its_cost(stream, sampler):
    sampling, meter = Sampling(rate=0.2, sampler=sampler), Metered(stream)
    sample = draw_sample(meter, HOUR, sampling)
    assert sample.equals(draw_sample(stream, HOUR, sampling))
    assert sample.columns == [*stream.everything(HOUR).columns, "weight"]
    assert sample["id"].is_unique().all()
    assert sample.height <= meter.fetched.height < 0.25 * POSTS
    assert meter.requests <= 1 + STEPS


def test_cached_matches_spare_requests_and_are_used_once(stream):
    asked = []

    class Listening(Metered):
        def draw(self, window, wanted, seed):
            asked.append(dict(wanted))
            return super().draw(window, wanted, seed)

    alike = Recording(stream.everything(HOUR).with_columns(text=pl.lit("same")))
    seeds = with_words(alike.sample(HOUR, 0.01).drop("weight"))
    visits = walk(Listening(alike), HOUR, seeds, STEPS, np.random.default_rng(0))
    assert len(asked) < STEPS
    assert visits["id"].n_unique() > 0.8 * visits.height


def test_matches_that_lack_the_word_are_not_walked_to(stream):
    class Loose(Metered):
        def draw(self, window, wanted, seed):
            return super().draw(window, wanted, seed).with_columns(text=pl.lit("unrelated"))

    sample = draw_sample(Loose(stream), HOUR, Sampling(rate=0.2, sampler="weighted-walk"))
    assert sample.height > 10
    assert "unrelated" not in sample["text"]


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_empty_small_and_wordless_windows(stream, sampler):
    sampling = Sampling(rate=0.5, sampler=sampler)
    assert draw_sample(stream, HOUR.shifted(-1), sampling).is_empty()
    small = Recording(stream.everything(HOUR).head(20))
    assert draw_sample(small, HOUR, sampling).equals(small.sample(HOUR, 0.5))
    wordless = Recording(stream.everything(HOUR).with_columns(text=pl.lit(None, pl.String)))
    assert draw_sample(wordless, HOUR, sampling)["weight"].sum() == pytest.approx(POSTS, rel=0.3)
