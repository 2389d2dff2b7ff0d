import csv
import shutil

import duckdb
import networkx
import openpyxl
import polars as pl
import pytest

from tagtide.errors import TagtideError
from tagtide.export import tables
from tagtide.export.pseudonyms import Pseudonyms
from tagtide.jobs.export import export_posts
from tagtide.jobs.importing import import_files
from tagtide.posts import POST
from tagtide.readers import read_posts
from tagtide.workspace import Workspace
from tests.files.results import BLUESKY_ID, DAY, POSTS, X_ID
from tests.files.samples import NOON

LAST = (NOON + 2 * DAY).date()
TRAPS = ["=1+1", " +cmd", "@SUM(1)", "-2", "{=A1}", "'quoted", "<r><t>x</r>", "https://a.example"]


def ids_in(workspace, path, **selection):
    export_posts(workspace, path / "out.parquet", overwrite=True, **selection)
    return pl.read_parquet(path / "out.parquet")["id"].to_list()


def test_an_event_is_chosen_by_the_rank_that_listings_show(results, tmp_path, capsys):
    with results.store.write() as session:
        session.rows("update events set rank = 3 - event where day = $day", day=LAST)
    day = {"topic": "floods", "first_day": LAST, "last_day": LAST}
    export_posts(results, tmp_path / "top.parquet", **day, event=1)
    [(post, label)] = pl.read_parquet(tmp_path / "top.parquet")["id", "event_label"].rows()
    assert post == "9"
    assert f"Event 1 of 'floods': {label}" in capsys.readouterr().err
    with pytest.raises(TagtideError, match="has rank 3"):
        export_posts(results, tmp_path / "none.parquet", **day, event=3)


def test_posts_are_chosen_by_topic_day_event_and_story(shared_results, tmp_path):
    def ids(**selection):
        return ids_in(shared_results, tmp_path, **selection)

    assert len(ids()) == len(POSTS)
    assert ids(topic="floods") == [BLUESKY_ID, X_ID, "8", "9", "007"]
    assert ids(first_day=LAST) == ["8", "9", "10", "007"]
    assert ids(topic="floods", first_day=LAST, last_day=LAST, event=2) == ["9"]
    assert ids(topic="floods", story="s1") == [BLUESKY_ID, X_ID, "9"]


def test_days_follow_the_workspaces_time_zone(results, tmp_path):
    results.change_settings({"time_zone": "Pacific/Kiritimati"})
    day = NOON.date() + DAY
    assert ids_in(results, tmp_path, first_day=day, last_day=day) == [BLUESKY_ID, X_ID]


def test_imported_posts_are_judged_for_a_topic_even_with_no_time(results, tmp_path):
    rows = "id,date,text\na,2020-01-01,flood\nb,2020-01-01,no\nc,,flood\nd,,no\n"
    (tmp_path / "in.csv").write_text(rows)
    import_files(results, tmp_path / "in.csv")
    assert set("abcd") & set(ids_in(results, tmp_path, topic="floods")) == {"a", "c"}
    assert set("abcd") <= set(ids_in(results, tmp_path))


@pytest.mark.parametrize("form", tables.TABLE_FORMATS)
def test_an_export_reads_back_as_the_same_posts(shared_results, tmp_path, form):
    export_posts(shared_results, tmp_path / f"out.{form}")
    with shared_results.store.read() as session:
        stored = session.frame("from posts").select(*POST)
    assert read_posts(tmp_path / f"out.{form}").posts.sort("id").rows() == stored.sort("id").rows()


def test_a_spreadsheet_runs_nothing_and_rounds_nothing(tmp_path):
    table = pl.LazyFrame({"id": X_ID, "text": TRAPS, "tags": [["=a", "b"]] * len(TRAPS)})
    tables.write_table(table, tmp_path / "a.csv", "csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        _, *rows = csv.reader(file)
    assert rows[0] == [f"'{X_ID}", "'=1+1", "'=a, b"]
    assert not any(cell.strip()[0] in "=+-@" for row in rows for cell in row)
    tables.write_table(table, tmp_path / "a.xlsx", "xlsx")
    _, *rows = openpyxl.load_workbook(tmp_path / "a.xlsx").active.rows
    assert {cell.data_type for row in rows for cell in row} == {"s"}
    assert [(r[0].value, r[1].value.strip()) for r in rows] == [(X_ID, t.strip()) for t in TRAPS]


def test_too_many_rows_for_a_sheet_are_refused(shared_results, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "SHEET_ROWS", 5)
    with pytest.raises(TagtideError, match="export CSV"):
        export_posts(shared_results, tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_the_tag_graph_opens_in_another_library(shared_results, tmp_path):
    export_posts(shared_results, tmp_path / "a.gexf", topic="floods")
    graph = networkx.read_gexf(tmp_path / "a.gexf", relabel=True)
    assert {tag: (node["posts"], node["event"]) for tag, node in graph.nodes.items()} == {
        "dam": (3, "dam"),
        "rain": (3, "river rising"),
        "river": (2, "river rising"),
    }
    weights = {frozenset(ends): weight for *ends, weight in graph.edges.data("weight")}
    assert weights == {frozenset(["rain", "river"]): 2, frozenset(["dam", "rain"]): 1}


def test_a_snapshot_is_whole_or_narrowed_and_leaves_the_store_free(results, tmp_path):
    def counts(name, **selection):
        export_posts(results, tmp_path / name, **selection)
        with duckdb.connect(tmp_path / name) as snapshot, results.store.write():
            names = ("tweets", "matches", "windows", "events", "gaps")
            return [snapshot.sql(f"select count(*) from {n}").fetchall()[0][0] for n in names]

    assert counts("it's whole.duckdb") == [6, 6, 2, 3, 2]
    assert counts("day.duckdb", topic="floods", first_day=LAST) == [3, 3, 1, 2, 0]
    assert counts("story.duckdb", topic="floods", story="s2") == [2, 2, 2, 1, 2]


def test_a_shared_dataset_names_no_one_and_has_only_ids_for_x(results, tmp_path):
    results.change_settings({"alerts.urls": ["json://secrethost"]})
    table = f"id,date,text\n{int(X_ID) + 1},2021-04-08 12:00,flood secretword\n"
    table += "1.38E+18,2021-04-08 12:01,flood secretword\n"
    (tmp_path / "in.csv").write_text(table)
    import_files(results, tmp_path / "in.csv")
    export_posts(results, folder := tmp_path / "shared", topic="floods", share=True)
    everything = "".join(path.read_text() for path in folder.iterdir()).lower()
    for secret in ("secretword", "secrethost", "annsdid", "@ann", "bo@", "cy@", str(tmp_path)):
        assert secret not in everything
    assert sorted((folder / "x_ids.txt").read_text().split()) == [X_ID, str(int(X_ID) + 1)]
    posts = pl.read_csv(folder / "posts.csv")
    assert posts["text"][2] == f"'@{posts['author'][1]} flood #dam #rain"
    readme = (folder / "README.md").read_text()
    assert "Recall: 55.6%" in readme
    assert "Classifier version 1" in readme
    for table in folder.glob("*.csv"):
        assert all(f"| `{name}` |" in readme for name in pl.read_csv(table).columns)


def test_pseudonyms_hold_within_a_workspace_and_differ_between_keys(results, tmp_path):
    twin = Workspace(shutil.copytree(results.root, tmp_path / "twin"))
    authors = []
    for name, workspace in zip("abc", (results, results, twin), strict=True):
        export_posts(workspace, tmp_path / name, share=True, format="parquet")
        authors.append(set(pl.read_parquet(tmp_path / name / "posts.parquet")["author"]))
    assert authors[0] == authors[1]
    assert not authors[0] & authors[2]


def test_every_way_of_pointing_at_a_person_is_replaced():
    texts = [
        "RT @zed: @zeddy, (@Zed)",
        "mail zed@zed.org",
        "https://twitter.com/zed/status/1 x.com/zed",
        "bsky.app/profile/zed.org/post/1 zed.bsky.social",
        "https://social.example/@zed/1 https://a.b.example/users/zed",
        "＠zedさん",
    ]
    replaced = Pseudonyms(b"key").in_texts(pl.Series([*texts, "3 @ 4 netflix.com/a"]))
    assert not replaced.str.contains("(?i)zed|dy").any()
    assert replaced.str.extract_all(r"@\w+").list.n_unique()[0] == 2
    assert replaced[-1] == "3 @ 4 netflix.com/a"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.doc", "one of: csv"),
        ("a.csv --topic nope", "no topic 'nope'"),
        ("a.csv --day 2001-01-01", "nothing was written"),
        ("a.csv --event 1", "needs --day"),
        ("a.csv --from 2021-01-02 --to 2021-01-01", "must not come after"),
        ("a --share --format duckdb", "With --share"),
        ("workspace --share", "new or empty folder"),
        ("workspace/tagtide.duckdb --overwrite", "part of the workspace"),
        ("old.csv", "--overwrite"),
    ],
)
def test_a_bad_request_is_explained(results, tagtide, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.csv").write_text("mine")
    result = tagtide("export", *arguments.split())
    assert (result.code, message in result.err) == (1, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old.csv", "workspace"]
    assert (tmp_path / "old.csv").read_text() == "mine"
