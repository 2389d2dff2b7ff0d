import json
import shutil
import subprocess
from datetime import UTC, datetime

import duckdb
import polars as pl
import pytest

from tagtide.errors import TagtideError
from tagtide.store import StoreBusy, steps
from tagtide.store.database import FORMAT_VERSION, Store
from tagtide.store.posts import add_posts
from tagtide.store.steps import Step
from tagtide.workspace import Workspace
from tests.support import TAGTIDE, held_by_another_program, rows, small_stream

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)


def sampling_step(*inputs):
    return Step("sample", {"run": "live", "window_start": NOON}, ["samples"], inputs)


def sampled(count):
    posts = small_stream().head(count)
    return {"posts": posts, "samples": posts.select("source", "created_at", post_id="id", weight=2)}


def test_every_table_and_column_has_a_comment(workspace):
    assert rows(workspace, "select table_name from duckdb_tables() where comment is null") == []
    unexplained = """select table_name, column_name from duckdb_columns()
        where comment is null and table_name in (select table_name from duckdb_tables())"""
    assert rows(workspace, unexplained) == []


def test_a_post_is_stored_once(workspace):
    posts = small_stream().head(10)
    with workspace.store.write() as session:
        assert add_posts(session, pl.concat([posts.head(6), posts.head(6)])) == 6
        assert add_posts(session, posts) == 4
        assert add_posts(session, posts.with_columns(source=pl.lit("other"))) == 10
    assert rows(workspace, "select count(*) from tweets") == [(20,)]


def test_a_step_reruns_only_if_its_inputs_code_or_output_change(workspace, monkeypatch):
    def computes(step, count=5):
        return step.bring_up_to_date(workspace.store, lambda: sampled(count))

    assert computes(sampling_step(1))
    assert not computes(sampling_step(1))
    assert computes(sampling_step(2), 3)
    assert rows(workspace, "select count(*) from samples") == [(3,)]
    with workspace.store.write() as session:
        session.delete("samples", post_id="1")
    assert computes(sampling_step(2))
    monkeypatch.setattr(steps, "code_fingerprint", lambda: "edited")
    assert computes(sampling_step(2))


def test_a_step_that_fails_midway_leaves_nothing(workspace):
    with pytest.raises(ZeroDivisionError):
        sampling_step().bring_up_to_date(workspace.store, lambda: sampled(5), lambda *_: 1 / 0)
    assert rows(workspace, "select (from posts select count(*)), (from steps select count(*))") == [
        (0, 0)
    ]


def test_a_holder_is_named_and_a_read_only_one_still_lets_readers_in(workspace):
    with held_by_another_program(workspace, read_only=True) as holder:
        assert rows(workspace, "select count(*) from posts") == [(0,)]
        with pytest.raises(StoreBusy, match=f"PID {holder.pid}"), workspace.store.write(0.1):
            pass
    assert workspace.store.is_free()


def test_a_lingering_writer_makes_way_for_a_query(workspace):
    command = [*TAGTIDE, "-w", workspace, "sql", "select 41 + 1 as n", "--format", "json"]
    with workspace.store.lingering(), subprocess.Popen(command, stdout=subprocess.PIPE) as query:
        while query.poll() is None:
            with workspace.store.write() as session:
                session.rows("select 1")
        assert json.load(query.stdout) == [{"n": 42}]


def test_a_newer_format_is_refused_untouched(workspace):
    with duckdb.connect(workspace.store.path) as database:
        database.execute(f"update store_format set version = {FORMAT_VERSION + 1}")
    before = workspace.store.path.read_bytes()
    with pytest.raises(TagtideError, match="Upgrade tagtide"), Store(workspace.store.path).write():
        pass
    assert workspace.store.path.read_bytes() == before


def test_a_copied_workspace_keeps_its_rows_and_its_cache(workspace, tmp_path):
    sampling_step().bring_up_to_date(workspace.store, lambda: sampled(5))
    copy = Workspace(shutil.copytree(workspace, tmp_path / "it's a copy"))
    copy.store.rewrite()
    assert not sampling_step().bring_up_to_date(copy.store, dict)
    assert rows(copy, "select count(*) from posts") == [(5,)]


def test_sql_prints_text_as_text(tagtide, workspace):
    query = "select '=1+1' as a, chr(27) || '[31m[b]' as b, ['x'] as c, 1 / 0 as d"
    assert tagtide("sql", query, "--format", "csv").out.splitlines()[1].startswith("'=1+1,")
    assert "\ufffd[31m[b]" in tagtide("sql", query).out
    listed = json.loads(tagtide("sql", query, "--format", "json").out)
    assert listed == [{"a": "=1+1", "b": "\x1b[31m[b]", "c": ["x"], "d": None}]


@pytest.mark.parametrize(
    ("query", "message"),
    [("from nowhere", "nowhere"), ("delete from posts", "cannot change"), ("selec", "--list")],
)
def test_bad_sql_is_explained(tagtide, workspace, query, message):
    result = tagtide("sql", query)
    assert result.code == 1
    assert message in result.err


def test_reading_makes_no_workspace(tagtide, tmp_path):
    assert "There is no workspace" in tagtide("sql", "select 1").err
    assert not (tmp_path / "workspace").exists()
