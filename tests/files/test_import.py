import shutil

import pytest

from tagtide.jobs import importing
from tagtide.jobs.importing import import_files
from tagtide.readers import read_posts
from tagtide.store.posts import add_posts
from tests.data import real
from tests.files.samples import account, commit, delete_notice, status, tweet, write_lines


def stored(workspace, query="select id, text from posts order by all"):
    with workspace.store.read() as session:
        return session.rows(query)


def everything(workspace):
    tables = ("posts", "gaps", "tombstones")
    return [stored(workspace, f"from {table} order by all") for table in tables]


def test_every_real_format_imports_and_a_second_import_changes_nothing(tagtide, workspace):
    first = tagtide("import", real("formats"))
    assert first.code == 0
    assert "249 kept, 47 repeated, 11 skipped" in first.err
    assert "twarc2_stream_cut.jsonl line 8" in first.err
    before = everything(workspace)
    assert all(before)
    assert " 0 kept" in tagtide("import", real("formats")).err
    assert everything(workspace) == before


def test_unrelated_files_with_one_name_and_the_same_ids_do_not_collide(workspace, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "posts.csv").write_text(f"id,text\n1,{folder}\n2,same\n")
        import_files(workspace, tmp_path / folder / "posts.csv")
    assert stored(workspace) == [("1", "a"), ("1", "b"), ("2", "same"), ("2", "same")]


def test_a_renamed_or_grown_file_adds_only_its_new_rows(workspace, tmp_path):
    (tmp_path / "a.csv").write_text("text\na\nb\nc\n")
    import_files(workspace, tmp_path / "a.csv")
    with shutil.copy(tmp_path / "a.csv", tmp_path / "b.csv").open("a") as grown:
        grown.write("d\n")
    report = import_files(workspace, tmp_path / "b.csv")
    assert (report.kept, report.repeated) == (1, 3)
    assert "no time" in str(report)


def test_batches_store_what_a_whole_reading_gives(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_ROW_GROUP", 2)
    monkeypatch.setattr(importing, "_GROUPS_A_COMMIT", 2)
    rows = [f"{number % 3},text {number % 7 % 4}\n" for number in range(17)]
    (path := tmp_path / "a.csv").write_text("id,text\n" + "".join(rows))
    whole, report = read_posts(path), import_files(workspace, path)
    assert stored(workspace) == sorted(whole.posts.select("id", "text").rows())
    assert (report.kept, report.repeated) == (len(set(rows)), len(rows) - len(set(rows)))
    assert import_files(workspace, path).kept == 0


@pytest.mark.parametrize("step", [1, -1])
def test_notices_apply_between_imports_in_either_order(workspace, tmp_path, step):
    posts = [tweet(1), tweet(2), commit("k", did="closed")]
    notices = [delete_notice(1), account("closed", "takendown", second=5)]
    for records in (posts, notices)[::step]:
        import_files(workspace, write_lines(tmp_path / "f", records))
    assert stored(workspace) == [("2", "hello")]


def test_later_files_edit_posts_and_repeat_them_under_other_ids(workspace, tmp_path):
    import_files(workspace, write_lines(tmp_path / "f", [commit("k", text="old"), status(1)]))
    later = [commit("k", "update", text="new"), status(9, uri=status(1)["uri"])]
    assert import_files(workspace, write_lines(tmp_path / "f", later)).kept == 0
    assert [text for _, text in stored(workspace)] == ["hi", "new"]


def test_a_post_that_a_replay_stored_becomes_imported(workspace, tmp_path):
    path = write_lines(tmp_path / "f", [tweet(1)])
    with workspace.store.write() as session:
        add_posts(session, read_posts(path).posts)
    assert import_files(workspace, path).kept == 1
    assert stored(workspace, "select is_imported from posts") == [(True,)]


def test_a_refused_file_makes_no_workspace_and_its_option_mends_it(tagtide, tmp_path):
    (path := tmp_path / "a.csv").write_text("date,words\n01/02/2024,a\n")
    assert "--text-column" in tagtide("import", path).err
    refused = tagtide("import", path, "--text-column", "words")
    assert (refused.code, "--date-order" in refused.err) == (1, True)
    assert not (tmp_path / "workspace").exists()
    assert "1 kept" in tagtide("import", path, "--text-column", "words", "--date-order", "dmy").err
