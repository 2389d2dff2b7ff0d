import re
from datetime import UTC, date, datetime

import pytest

from tagtide.errors import TagtideError
from tagtide.flows import launch
from tagtide.jobs.erasure import forget
from tagtide.jobs.importing import import_files
from tagtide.jobs.known_tables import undo_import
from tagtide.jobs.recordings import open_recording
from tagtide.jobs.report import write_report
from tagtide.readers import ColumnNames
from tagtide.store.posts import add_posts
from tests.support import rows

TIMED = ColumnNames(created_at="when")


def table(folder, count=5, day=2):
    folder.mkdir(exist_ok=True)
    lines = [f"post {n} #old,2024-01-0{day} 0{n}:30,n{n},ann,new" for n in range(count)]
    (path := folder / "posts.csv").write_text("\n".join(["body,when,nr,who,labels", *lines]))
    return path


def source(workspace):
    [(name,)] = rows(workspace, "select source from imports")
    return name


@pytest.mark.parametrize(
    ("options", "column", "first"),
    [
        ({"time_zone": "Europe/Paris"}, "created_at", datetime(2024, 1, 1, 23, 30, tzinfo=UTC)),
        ({"id": "nr"}, "id", "n0"),
        ({"tags": "labels"}, "tags", ["new"]),
    ],
)
def test_another_reading_is_refused_until_the_first_is_undone(
    workspace, tmp_path, options, column, first
):
    path, other = table(tmp_path), ColumnNames(created_at="when", **options)
    import_files(workspace, path, columns=TIMED)
    before = rows(workspace, "from posts order by all")
    for read in (import_files, open_recording):
        with pytest.raises(TagtideError, match="imported with --time-column when, and"):
            read(workspace, path, columns=other)
    assert rows(workspace, "from posts order by all") == before

    assert undo_import(workspace, source(workspace)) == 5
    assert import_files(workspace, path, columns=other).kept == 5
    assert rows(workspace, f"select count(*), min({column}) from posts") == [(5, first)]
    assert import_files(workspace, table(tmp_path, count=7), columns=other).kept == 2


def test_the_advice_for_a_missed_time_column_works(tagtide, workspace, tmp_path):
    said = tagtide("import", path := table(tmp_path)).err
    assert "Columns: --text-column body" in said
    assert source(workspace) in tagtide("import", "--undo", "posts.csv").err
    assert tagtide(*re.search("`tagtide (.*)`", said)[1].split()).code == 0
    assert tagtide("import", path, "--time-column", "when").code == 0
    assert rows(workspace, "select count(*), count(created_at) from posts") == [(5, 5)]


def test_another_file_with_the_same_words_goes_in_under_another_name(workspace, tmp_path):
    import_files(workspace, table(tmp_path), columns=TIMED)
    later = table(tmp_path, day=3).rename(tmp_path / "later.csv")
    assert import_files(workspace, later, columns=TIMED).kept == 5


def test_no_other_reading_keeps_or_revives_a_forgotten_post(workspace, tmp_path):
    path, numbered = table(tmp_path), ColumnNames(created_at="when", id="nr")
    replayed = open_recording(workspace, path, numbered).posts
    with workspace.store.write() as session:
        add_posts(session, replayed)
    import_files(workspace, path, columns=TIMED)
    assert forget(workspace, posts=["n2"]).erased == 2
    assert rows(workspace, "select count(*), count_if(text like 'post 2%') from posts") == [(8, 0)]
    assert import_files(workspace, path, columns=TIMED).kept == 0
    with pytest.raises(TagtideError, match="bring them back"):
        undo_import(workspace, source(workspace))


def test_a_replayed_table_keeps_its_reading_once_a_post_is_forgotten(workspace, tmp_path):
    path = table(tmp_path)
    replayed = open_recording(workspace, path, TIMED).posts
    with workspace.store.write() as session:
        add_posts(session, replayed)
    forget(workspace, posts=["2"])
    with pytest.raises(TagtideError, match="would come back"):
        import_files(workspace, path, columns=ColumnNames(created_at="when", id="nr"))
    assert import_files(workspace, path.rename(tmp_path / "copy.csv"), columns=TIMED).kept == 4


def test_days_are_done_again_with_the_new_reading(workspace, tmp_path, prefect_server):
    path = table(tmp_path, count=9)
    import_files(workspace, path, columns=TIMED)
    launch.run_daily(workspace, method="mst")
    undo_import(workspace, source(workspace))
    import_files(workspace, path, columns=ColumnNames(created_at="when", author="who"))
    assert "out of date" in write_report(workspace).read_text("utf-8")
    launch.run_daily(workspace, method="mst")
    assert rows(workspace, "select day, authors from events") == [(date(2024, 1, 2), 1)]
    assert "out of date" not in write_report(workspace).read_text("utf-8")
