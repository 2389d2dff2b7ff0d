import json
import subprocess
import sys

import polars as pl
import pytest

from tagtide.lattice import METHODS
from tests.events.made_up import mixed, on_day


@pytest.fixture
def file(tmp_path):
    on_day(0, mixed(30, flood=60, quake=40, strike=20)).write_csv(tmp_path / "posts.csv")
    return tmp_path / "posts.csv"


@pytest.mark.parametrize("method", ["auto", *METHODS])
def test_assignments_agree_with_the_listing(tagtide, file, tmp_path, method):
    out = tmp_path / "parts.csv"
    result = tagtide("events", file, "--method", method, "--assignments", out, "--format", "json")
    assigned = pl.read_csv(out)
    assert assigned.columns == ["post_id", "part"]
    assert assigned["post_id"].equals(pl.read_csv(file)["id"])
    sizes = {
        row["part"]: row["size"] for row in json.loads(result.out) if row["part"] and row["size"]
    }
    assert sizes and sizes == dict(assigned["part"].drop_nulls().value_counts().rows())
    assert not (tmp_path / "workspace").exists()


def test_the_table_is_cut_to_the_top(tagtide, file):
    result = tagtide("events", file, "--top", 2, "--alpha", 0.5)
    assert len(result.out.splitlines()) == 4
    assert "alderton" in result.out.splitlines()[2].lower()
    assert "120 of 150 posts are in 3 events" in result.err
    assert "auto does not use alpha" in result.err


def test_a_weight_is_applied(tagtide, file):
    pl.DataFrame({"text": ["#a"] * 3 + ["#a #b"] * 2 + ["#c"]}).write_csv(file)
    result = tagtide("events", file, "--method", "mst", "--weight", "power:2,1", "--format", "json")
    assert json.loads(result.out)[0]["weight"] == (3**2 - 1) + (2**2 - 1)


def test_a_sweep_lists_each_value(tagtide, file):
    options = ("--method", "amsp", "--sweep", "min-size", "--values", "40,5", "--format", "json")
    rows = json.loads(tagtide("events", file, *options).out)
    assert [(row["min_size"], row["found"]) for row in rows] == [(40, 1), *[(5, 4)] * 4]
    rows = json.loads(tagtide("events", file, "--sweep", "detail", "--format", "json").out)
    assert {row["detail"] for row in rows} == {0.5, 1, 2, 4}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--day", "2024-03-01"], "taken whole"),
        (["--method", "mst", "--weight", "cubic:3"], "not a weight"),
        (["--method", "mst", "--alpha", "2"], "alpha"),
        (["--top", "0"], "top"),
        (["--sweep", "alpha"], "auto cannot sweep"),
        (["--sweep", "detail", "--values", "fine"], "detail"),
        (["--assignments", "parts.txt"], ".csv"),
    ],
)
def test_bad_options_are_explained(tagtide, file, options, message):
    result = tagtide("events", file, *options)
    assert result.code == 1 and message in result.err


def test_assignments_keep_long_ids_and_hold_no_formula(tagtide, tmp_path):
    ids = ["1234567890123456789", "@SUM(1)"]
    pl.DataFrame({"id": ids, "text": ["#a", "#b"]}).write_parquet(file := tmp_path / "a.parquet")
    tagtide("events", file, "--assignments", out := tmp_path / "parts.csv")
    assert pl.read_csv(out)["post_id"].to_list() == [ids[0], "'@SUM(1)"]


def test_assignments_never_replace_the_posts(tagtide, file):
    before = file.read_bytes()
    assert tagtide("events", file, "--assignments", file).code == 1
    assert file.read_bytes() == before


def test_prefect_is_not_imported():
    code = "import sys, tagtide.cli.events, tagtide.jobs.events; sys.exit('prefect' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
