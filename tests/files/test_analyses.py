import pytest

from tagtide.jobs.importing import import_files
from tagtide.jobs.sql import analyses, query
from tests.files.results import DAY
from tests.files.samples import NOON

FIRST, LAST = NOON.date(), (NOON + 2 * DAY).date()
EXPECTED = {
    "sources": ("source posts authors", [("mastodon", 4, 2), ("bluesky", 1, 1), ("x", 1, 1)]),
    "daily_collection": (
        "day tracked on_topic share_on_topic estimated_missed windows_at_budget",
        [(FIRST, 2, 2, 1, 2, 0), (LAST, 4, 3, 0.75, 2, 1)],
    ),
    "weak_windows": ("window_start recall", [(NOON, 0.5), (NOON + 2 * DAY, 0.6)]),
    "keyword_yield": (
        "keyword windows posts on_topic share_on_topic caught_alone",
        [("flood", 2, 5, 5, 1, 4), ("@ann", 1, 0, 0, None, 0), ("lunch", 1, 1, 0, 0, 0)],
    ),
    "keyword_changes": ("added dropped", [(["flood", "@ann"], []), (["lunch"], ["@ann"])]),
    "top_tags": (
        "tag posts authors days",
        [("dam", 3, 2, 1), ("rain", 3, 3, 2), ("river", 2, 2, 1)],
    ),
    "rising_tags": ("tag posts posts_before growth", [("dam", 3, 0, 2)]),
    "tag_pairs": ("tag other posts", [("rain", "river", 2), ("dam", "rain", 1)]),
    "top_authors": (
        "author posts share",
        [
            ("bo@a.example", 2, 0.4),
            ("did:plc:annsdid", 1, 0.2),
            ("cy@a.example", 1, 0.2),
            ("77", 1, 0.2),
        ],
    ),
    "repeated_texts": (
        "copies authors first_text",
        [(2, 1, "flood again #dam https://a.example/1")],
    ),
    "biggest_stories": (
        "story label posts days peak_day last_day",
        [("s1", "river rising", 3, 2, FIRST, LAST), ("s2", "dam", 2, 1, LAST, LAST)],
    ),
    "outages": ("cause gaps minutes minutes_not_refilled", [("dropped", 2, 120, 60)]),
}


@pytest.mark.parametrize("name", analyses())
def test_each_analysis_gives_the_expected_rows(shared_results, name):
    columns, rows = EXPECTED[name]
    assert query(shared_results, name).select(columns.split()).rows() == rows
    assert analyses()[name].partition("\n")[0].endswith(".")


def test_imported_posts_are_analysed_apart_from_any_topic(results, tmp_path):
    (tmp_path / "a.csv").write_text("text\n#food\n")
    import_files(results, tmp_path / "a.csv")
    assert query(results, "top_tags").filter(topic="all")["tag"].to_list() == ["food"]
