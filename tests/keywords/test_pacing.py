import json
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from tagtide.keywords import Pacer, Selection
from tests.keywords.support import HOUR

EVEN = np.linspace(0, 1, 1000, endpoint=False)


def selection(expected=100.0):
    yields = np.array([[0.5, 0.45], [0.5, 0.05]]) * expected
    return Selection.of(["good", "poor"], yields, yields.sum(axis=0), np.array([0.9, 0.1]))


def matches(times, window=HOUR, salt=0):
    """Matches at these shares of the window, for each keyword in turn."""
    number = pl.int_range(pl.len())
    return pl.DataFrame({"time": np.sort(times)}).with_columns(
        id=f"{salt}/" + number.cast(pl.String),
        created_at=window.start + pl.duration(microseconds=(pl.col("time") * 3.6e9).cast(pl.Int64)),
        keywords=pl.concat_list(
            pl.when(number % 2 == 0).then(pl.lit("good")).otherwise(pl.lit("poor"))
        ),
    )


def burst(at, size=20_000):
    return np.append(EVEN[::10], at + np.linspace(0, 0.01, size, endpoint=False))


@pytest.mark.parametrize("budget", [None, 150])
def test_all_is_collected_when_it_fits(budget):
    admitted = Pacer(HOUR, budget, selection()).admit(matches(EVEN[::10]))
    assert admitted["chance"].to_list() == [1.0] * 100


@pytest.mark.parametrize("budget", [1, 7, 100])
@pytest.mark.parametrize("times", [EVEN, burst(0), burst(0.5), burst(0.99), np.zeros(5000)])
def test_the_budget_is_never_passed(budget, times):
    pacer = Pacer(HOUR, budget, selection())
    assert pacer.admit(matches(times)).height == pacer.spent <= budget


@pytest.mark.parametrize("chosen", [selection(), Selection.unmeasured(["good", "poor"])])
def test_ten_times_the_forecast_spends_nearly_all_and_lasts_the_window(chosen):
    times = Pacer(HOUR, 100, chosen).admit(matches(EVEN))["time"]
    assert len(times) >= 95
    assert (times < 0.1).sum() < 50
    assert times.max() > 0.85


def test_a_burst_at_the_start_leaves_budget_for_later():
    times = Pacer(HOUR, 200, selection()).admit(matches(burst(0)))["time"]
    assert (times < 0.01).sum() <= 105
    assert (times > 0.9).any()


def test_the_better_keyword_gets_most_and_the_poorer_some():
    admitted = Pacer(HOUR, 300, selection(1000)).admit(matches(EVEN))
    good = admitted["keywords"].list.contains("good")
    assert 0.85 < good.mean() < 0.98


@pytest.mark.parametrize("at", [0, 0.5, 0.99])
def test_chances_correct_a_capped_peak(at):
    estimates = [
        (
            1 / Pacer(HOUR, 300, selection()).admit(matches(burst(at, 5000), salt=salt))["chance"]
        ).sum()
        for salt in range(40)
    ]
    assert np.mean(estimates) == pytest.approx(5100, rel=0.1)


def test_batches_and_restarts_change_nothing():
    stream = matches(burst(0.3, 1000))
    state, parts, start = None, [], 0
    for size in [0, 1, 1, 40, 0, 500, 3, 1000]:
        pacer = Pacer(HOUR, 80, selection(), state)
        parts.append(pacer.admit(stream.slice(start, size)))
        state, start = json.loads(json.dumps(pacer.state(), allow_nan=False)), start + size
    assert pl.concat(parts).equals(Pacer(HOUR, 80, selection()).admit(stream))


def test_spending_carries_over_to_new_keywords_and_disordered_times():
    first = Pacer(HOUR, 100, selection())
    first.admit(matches(EVEN[:500]))
    second = Pacer(HOUR, 90, Selection.unmeasured(["other"]), first.state())
    later = second.admit(matches(np.linspace(-0.1, 1.1, 2000), salt=1).reverse())
    assert 0 < later.height <= 90 - first.spent


def billed_on_delivery(window, budget):
    """What a source delivers if it follows `paused` every minute."""
    pacer, delivered = Pacer(window, budget, selection(600)), []
    for minute, posts in enumerate(matches(np.arange(600) / 600, window).iter_slices(10)):
        paused = pacer.paused(window.start + timedelta(minutes=minute))
        is_live = [keyword not in paused for (keyword,) in posts["keywords"].to_list()]
        delivered.append(pacer.record(posts.filter(is_live)))
    return pacer, pl.concat(delivered)


def test_pausing_rules_paces_a_paid_source_and_can_be_corrected_for():
    runs = [billed_on_delivery(HOUR.shifted(hour), 300) for hour in range(5)]
    for pacer, delivered in runs:
        assert 270 <= delivered.height == pacer.spent <= 310
        assert delivered["time"].max() > 0.8
        assert delivered["keywords"].list.contains("good").mean() > 0.6
    estimates = [(1 / delivered["chance"]).sum() for _, delivered in runs]
    assert np.mean(estimates) == pytest.approx(600, rel=0.2)


def test_rules_are_paused_only_when_the_budget_is_short():
    pacer = Pacer(HOUR, 150, selection())
    assert pacer.paused(HOUR.start) == []
    pacer.record(matches(np.zeros(150)))
    assert pacer.paused(HOUR.start) == ["good", "poor"]
