from datetime import UTC, date, datetime

import pytest

from tagtide.errors import TagtideError
from tagtide.flows import launch
from tagtide.jobs.erasure import forget
from tagtide.jobs.importing import import_files
from tagtide.readers import ColumnNames
from tests.support import rows

TIMED = ColumnNames(created_at="when")


def table(folder, count=5, day=2):
    folder.mkdir(exist_ok=True)
    lines = [f"post {n} #old,2024-01-0{day} 0{n}:30,n{n},ann,new" for n in range(count)]
    (path := folder / "posts.csv").write_text("\n".join(["body,when,nr,who,labels", *lines]))
    return path


@pytest.mark.parametrize(
    ("options", "column", "first"),
    [
        ({"time_zone": "Europe/Paris"}, "created_at", datetime(2024, 1, 1, 23, 30, tzinfo=UTC)),
        ({"created_at": None}, "created_at", None),
        ({"id": "nr"}, "id", "n0"),
        ({"author": "who"}, "author", "ann"),
        ({"tags": "labels"}, "tags", ["new"]),
    ],
)
def test_another_reading_is_refused_or_replaces_the_first(
    workspace, tmp_path, options, column, first
):
    path, other = table(tmp_path), ColumnNames(**{"created_at": "when"} | options)
    import_files(workspace, path, columns=TIMED)
    before = rows(workspace, "from posts order by all")
    with pytest.raises(TagtideError, match="add --replace"):
        import_files(workspace, path, columns=other)
    assert rows(workspace, "from posts order by all") == before

    assert import_files(workspace, path, columns=other, replace=True).kept == 5
    assert rows(workspace, f"select count(*), min({column}) from posts") == [(5, first)]
    assert import_files(workspace, table(tmp_path, count=7), columns=other).kept == 2


def test_the_advice_for_a_missed_time_column_works(tagtide, workspace, tmp_path):
    path = table(tmp_path)
    said = tagtide("import", path).err
    assert "Columns: --text-column 'body'." in said
    assert "add --time-column NAME --replace" in said
    forget(workspace, posts=["2"])
    assert tagtide("import", path, "--time-column", "when", "--replace").code == 0
    assert rows(workspace, "select list(id order by id), count(created_at) from posts") == [
        (["1", "3", "4", "5"], 4)
    ]


def test_another_file_with_the_same_words_goes_in_under_another_name(workspace, tmp_path):
    import_files(workspace, table(tmp_path), columns=TIMED)
    later = table(tmp_path, day=3).rename(tmp_path / "later.csv")
    assert import_files(workspace, later, columns=TIMED).kept == 5


def test_days_are_done_again_after_their_tags_change(workspace, tmp_path, prefect_server):
    path = table(tmp_path)
    for columns, tag in ((TIMED, "old"), (ColumnNames(created_at="when", tags="labels"), "new")):
        import_files(workspace, path, columns=columns, replace=True)
        launch.run_daily(workspace)
        assert rows(workspace, "select day, tags from tagsets") == [(date(2024, 1, 2), [tag])]
