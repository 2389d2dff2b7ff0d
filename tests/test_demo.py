import re

from tagtide import demo
from tagtide.flows import launch
from tagtide.jobs.importing import import_files
from tests.support import rows, small_stream


def test_the_demo_shows_changing_keywords_and_stays_out_of_live_results(
    tagtide, workspace, prefect_server, monkeypatch, tmp_path
):
    # Sixteen hours take in the flood and the start of the wildfire.
    monkeypatch.setattr(demo, "HOURS", 16)
    result = tagtide("demo")
    assert result.code == 0
    assert "generated" in result.err
    first, *_, last = (line for line in result.out.splitlines() if ":00 " in line)
    assert "wendmouth" in first
    assert "juniper" in last
    assert "juniper" not in first
    assert "#wendmouthflood" in result.out.lower()
    figures = re.search(r"interval (.*)% to (.*)%.*\n.*whole stream: (.*)%", result.out)
    low, high, measured = map(float, figures.groups())
    assert low < measured < high

    small_stream().head(200).select("created_at", "text").write_csv(tmp_path / "own.csv")
    import_files(workspace, tmp_path / "own.csv")
    launch.run_daily(workspace)
    assert rows(workspace, "select topic, posts from days where run = 'live'") == [("all", 200)]


def test_a_wrong_password_for_prefect_is_explained(tagtide, workspace, prefect_server, monkeypatch):
    monkeypatch.setenv("PREFECT_API_AUTH_STRING", "someone:wrong")
    assert "PREFECT_API_AUTH_STRING" in tagtide("run", "daily").err
