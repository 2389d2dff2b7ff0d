import re
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats

from tagtide.keywords import Observed
from tagtide.sampling import estimate_recall, overall_recall
from tagtide.sampling.intervals import Tally, wilson
from tagtide.windows import Window

HOUR = Window.containing(datetime(2024, 5, 1, tzinfo=UTC), timedelta(hours=1))


def minutes(first, last):
    return Window(HOUR.start + timedelta(minutes=first), HOUR.start + timedelta(minutes=last))


def stream(caught, unmatched, over_budget=0, off_topic=0):
    """Each kind of post, spread evenly over the hour."""
    kinds = [
        (caught, "flood", True, True),
        (unmatched, "river", True, False),
        (over_budget, "flood", True, False),
        (off_topic, "lunch", False, False),
    ]
    rows = [
        (HOUR.start + HOUR.length * (number + 0.5) / count, text, "en", on_topic, is_tracked)
        for count, text, on_topic, is_tracked in kinds
        for number in range(count)
    ]
    posts = pl.DataFrame(rows, ["created_at", "text", "lang", "on_topic", "kept"], orient="row")
    return posts.with_columns(id=pl.int_range(pl.len()).cast(pl.String))


def observed(posts, rate=1.0, seed=0, keywords=("flood",)):
    sample = posts.filter(np.random.default_rng(seed).random(posts.height) < rate)
    return Observed(HOUR, sample.with_columns(weight=1 / rate), posts.filter("kept"), keywords)


def row(seen, **options):
    return asdict(estimate_recall(seen, **options)) | {"on_topic": seen.tracked["on_topic"].sum()}


def test_a_full_sample_gives_the_exact_figure_and_its_split():
    found = estimate_recall(observed(stream(50, 30, 20, off_topic=400)))
    assert (found.recall, found.recall_low, found.recall_high) == (0.5, 0.5, 0.5)
    assert (found.lost_to_keywords, found.lost_to_budget, found.lost_to_outages) == (0.3, 0.2, 0)
    assert found.note is None
    assert str(found) == "50.0% (95% interval 50.0% to 50.0%)"


def test_wilson_agrees_with_scipy():
    for hits, misses in [(0, 5), (3, 4), (90, 0), (40, 700)]:
        expected = stats.binomtest(hits, hits + misses).proportion_ci(method="wilson")
        assert wilson(hits, misses) == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize("rate", [0.01, 0.1, 0.5, 0.9])
def test_the_interval_holds_by_exact_enumeration(rate):
    for missed in [0, 1, 2, 3, 5, 10, 20, 40, 100, 400, 3000]:
        seen = np.arange(missed + 1)
        chances = stats.binom.pmf(seen, missed, rate)
        found = [Tally(50, count / rate, 0, 0, 1 / rate, True).as_recall() for count in seen]
        holds = [f.recall_low <= 50 / (50 + missed) <= f.recall_high for f in found]
        assert chances @ holds >= 0.9, missed


def test_counting_what_was_caught_beats_wilson():
    seen = observed(stream(300, 700, off_topic=2000), 0.1)
    counted, relative = estimate_recall(seen), estimate_recall(seen, known_rate=False)
    on_topic = seen.sample.filter("on_topic")
    expected = wilson(on_topic["kept"].sum(), (~on_topic["kept"]).sum())
    assert (relative.recall_low, relative.recall_high) == pytest.approx(expected)
    assert counted.recall_low < 0.3 < counted.recall_high
    assert counted.width < 0.7 * relative.width


def test_weights_undo_an_uneven_sample():
    posts = stream(1000, 1000)
    chance = np.where(posts["kept"], 0.4, 0.1)
    drawn = np.random.default_rng(1).random(posts.height) < chance
    sample = posts.with_columns(weight=1 / chance).filter(drawn)
    seen = Observed(HOUR, sample, posts.filter("kept"), ["flood"])
    for sampler in ("uniform", "weighted-walk"):
        found = estimate_recall(seen, sampler=sampler)
        assert 0.35 < found.recall_low < 0.5 < found.recall_high < 0.65


def test_a_sample_that_fell_short_of_its_rate_does_not_inflate_recall():
    seen = observed(stream(3000, 3000), 0.1)
    stalled = Observed(HOUR, seen.sample.gather_every(3), seen.tracked, seen.keywords)
    assert estimate_recall(stalled).recall == pytest.approx(0.5, abs=0.05)


def test_a_thin_sample_says_how_large_it_must_be_and_that_is_enough():
    posts = stream(200, 200, off_topic=9600)
    thin = estimate_recall(observed(posts, 0.02))
    needed = int(re.search(r"about ([\d,]+) posts", thin.note)[1].replace(",", ""))
    enough = estimate_recall(observed(posts, needed / posts.height))
    assert 0.1 < enough.width < 0.2 < thin.width
    assert enough.note is None


def test_no_figure_without_evidence():
    posts = stream(3, 3, off_topic=100)
    seen = observed(posts, 0.1)
    for sample, note in [
        (seen.sample.filter(~pl.col("on_topic")), "0 on topic"),
        (seen.sample.clear(), "empty"),
        (pl.DataFrame(), "empty"),
    ]:
        found = estimate_recall(Observed(HOUR, sample, seen.tracked, seen.keywords))
        assert found.recall is found.recall_low is found.lost_to_keywords is None
        assert note in found.note
        assert "needs" in found.note
    assert "another source" in estimate_recall(observed(posts), same_source=False).note
    assert estimate_recall(observed(posts), same_source=False).recall is None
    assert estimate_recall(observed(posts), sampler="biased").recall is None
    assert "No post" in estimate_recall(observed(stream(0, 0, off_topic=5))).note


def test_nothing_tracked_is_a_recall_of_zero():
    for keywords in [(), ("flood",)]:
        found = estimate_recall(observed(stream(0, 200), 0.1, keywords=keywords))
        assert (found.recall, found.recall_high, found.lost_to_keywords) == (0, 0, 1)


def test_collecting_only_the_sample_has_the_samples_recall():
    sample = observed(stream(0, 2000), 0.1).sample
    assert estimate_recall(Observed(HOUR, sample, sample, [])).recall == pytest.approx(0.1)


@pytest.mark.parametrize("sample_was_out", [True, False])
def test_outages_are_charged_once_whether_or_not_the_sample_saw_them(sample_was_out):
    posts = stream(600, 600)
    is_up = pl.col("created_at") >= minutes(0, 15).end
    seen = observed(posts.filter(is_up) if sample_was_out else posts)
    seen = Observed(HOUR, seen.sample, seen.tracked.filter(is_up), seen.keywords)
    found = estimate_recall(seen, outages=[minutes(-30, 10), minutes(5, 15), minutes(70, 80)])
    assert (found.recall, found.lost_to_keywords, found.lost_to_outages) == (0.375, 0.375, 0.25)
    assert found.recall_low < 0.375 < found.recall_high


def test_classifying_every_post_loses_only_outages():
    seen = observed(stream(90, 0), 0.01)
    assert estimate_recall(seen, unfiltered=True).recall_low == 1
    early = seen.tracked.filter(pl.col("created_at") < minutes(0, 40).end)
    seen = Observed(HOUR, seen.sample, early, [])
    found = estimate_recall(seen, unfiltered=True, outages=[minutes(40, 60)])
    assert (found.recall, found.lost_to_outages) == pytest.approx((2 / 3, 1 / 3))


def test_other_languages_are_no_part_of_the_topic():
    posts = stream(10, 30).with_columns(lang=pl.Series(["en"] * 15 + [None] * 5 + ["es"] * 20))
    assert estimate_recall(observed(posts), languages=["en"]).recall == 0.5


def test_overall_recall_adds_posts_not_shares():
    found = overall_recall([row(observed(stream(90, 5, 5))), row(observed(stream(10, 890)))])
    assert (found.recall, found.lost_to_budget) == pytest.approx((0.1, 0.005))
    assert found.width < 0.001


def test_windows_too_thin_to_stand_alone_add_up_to_the_truth():
    rows = [row(observed(stream(2, 2, off_topic=2), 0.1, seed)) for seed in range(400)]
    assert sum(r["recall"] is None for r in rows) > 200
    found = overall_recall(rows)
    assert 0.4 < found.recall_low < 0.5 < found.recall_high < 0.6
    assert found.note is None


def test_overall_recall_counts_dead_windows_and_leaves_out_unsampled_ones():
    seen = observed(stream(50, 50))
    dead = row(Observed(HOUR, seen.sample.clear(), seen.tracked.clear(), []), outages=[HOUR])
    unsampled = row(Observed(HOUR, seen.sample.clear(), seen.tracked, seen.keywords))
    found = overall_recall([row(seen), dead, unsampled])
    assert (found.recall, found.lost_to_outages) == (0.25, 0.5)
    assert found.note.startswith("1 of 3 windows")
    assert overall_recall([]).recall is overall_recall([unsampled]).recall is None
