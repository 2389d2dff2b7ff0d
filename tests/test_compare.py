import json
import re
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from tagtide.comparison.charts import draw
from tagtide.jobs.compare import Comparison
from tagtide.keywords import METHODS
from tagtide.settings import Settings
from tests.support import add_trouble, rows

START = datetime(2024, 5, 1, tzinfo=UTC)
PER_HOUR = 200


@pytest.fixture
def file(workspace, tmp_path):
    """Six hours. In each, 10 posts say `flood`, 10 `quake`, and 180 neither."""
    add_trouble(workspace)
    random = np.random.default_rng(0)
    subjects = (["flood"] + ["lunch"] * 9 + ["quake"] + ["music"] * 9) * 60
    pl.DataFrame(
        {
            "text": [f"{subject} w{random.integers(300)}" for subject in subjects],
            "created_at": [START + timedelta(hours=n / PER_HOUR) for n in range(len(subjects))],
        }
    ).write_csv(tmp_path / "posts.csv")
    (tmp_path / "keywords.txt").write_text("flood\n\nhail  storm\n")
    return tmp_path / "posts.csv"


def compared(tagtide, file, *options):
    result = tagtide("compare", file, "--format", "json", *options)
    assert result.code == 0, result.err
    return pl.DataFrame(json.loads(result.out))


def test_every_method_is_scored_and_charged(workspace, tagtide, file):
    options = ("--sample-rate", 1, "--max-keywords", 2, "--budget", 60, "--price", 0.01)
    table = compared(tagtide, file, *options, "--keywords", file.with_name("keywords.txt"))
    assert table["method"].to_list() == [*METHODS, "hindsight"]
    found = {
        name: row
        for name, *row in table.select(
            "method", "coverage", "share_on_topic", "fetched", "cost_dollars"
        ).rows()
    }
    assert found["hindsight"] == [1, 1, 100, 1]
    assert found["atm"] == [1, 1, 1100, 11]
    assert found["manual"] == [0.5, 1, 50, 0.5]
    assert found["sample"] == [0.3, 0.1, 300, 3]
    assert rows(workspace, "select count(*) from posts") == [(0,)]


def test_a_walk_is_charged_for_the_posts_that_it_rejects(tagtide, file):
    options = (
        "--window",
        "3h",
        "--sample-rate",
        0.5,
        "--method",
        "atm,sample",
        "--sampler",
        "walk",
    )
    atm, sample, _ = compared(tagtide, file, *options).to_dicts()
    assert atm["sampled"] > sample["on_topic"] / sample["share_on_topic"] > 0
    assert sample["fetched"] == atm["sampled"]


def test_a_sweep_draws_its_curves(tagtide, file):
    chart = file.with_name("curves.svg")
    options = ("--sweep", "max-keywords", "--values", "2,1", "--method", "atm", "--chart", chart)
    table = compared(tagtide, file, "--sample-rate", 1, *options)
    assert table.filter(method="atm").select("max_keywords", "coverage").rows() == [
        (1, 0.5),
        (2, 1),
    ]
    assert "Keyword limit" in chart.read_text()


def test_a_longer_window_gets_a_larger_budget_and_the_same_warm_up(workspace, file):
    settings = Settings(tracking={"budget": 10}, sampling={"rate": 1})
    table = Comparison(workspace, file, "trouble", settings).sweep(
        "window", ["2h", "1h"], ["sample"]
    )
    assert table.filter(method="sample").select("window", "tracked").rows() == [
        ("1h", 40),
        ("2h", 40),
    ]


def test_the_recommendation_is_a_good_one_within_the_money(workspace, file):
    comparison = Comparison(workspace, file, "trouble", Settings(tracking={"method": "atm"}))
    advice = comparison.recommend(dollars=0.15, period="1h")
    hours = advice.setup.window / timedelta(hours=1)
    assert advice.sample_posts + advice.setup.budget == pytest.approx(30 * hours, abs=1)
    assert advice.recall == advice.tried["coverage"][0] >= 0.98 * advice.tried["coverage"].max()
    assert advice.tried["coverage"].min() < advice.recall
    assert draw(advice.tried).to_dict()["encoding"]["color"]["field"] == "window"


def test_bad_requests_name_their_fix(tagtide, file):
    for options, reason in [
        (("--method", "best"), "no method 'best'"),
        (("--method", "manual"), "--keywords"),
        (("--window", "1d"), "shorter --window"),
        (("--sample-rate", 2), "rate"),
        (("--values", "1"), "--sweep"),
        (("--sweep", "budget", "--values", "many"), "budget"),
        (("--chart", "a.txt"), ".svg"),
        (("--recommend",), "--dollars"),
        (("--dollars", 9, "--posts", 9), "not both"),
        (("--posts", 9), "Give more"),
    ]:
        result = tagtide("compare", file, *options)
        assert result.code == 1
        assert reason in result.err


def test_the_recommendation_ends_in_commands_that_work(tagtide, workspace, file):
    advice = tagtide("compare", file, "--posts", 30, "--period", "1h", "--method", "atm").err
    window, budget = re.search(r"replay .* --window (\S+) .* --budget (\d+)", advice).groups()
    assert tagtide(*re.search(r"tagtide (settings .*)", advice)[1].split()).code == 0
    settings = workspace.settings()
    assert (settings.window, settings.tracking_for("trouble").budget) == (window, int(budget))

    plenty = tagtide("compare", file, "--dollars", 9_000)
    assert plenty.code == 0 and "no budget is needed" in plenty.err
