"""What a release stored opens, whole, in every later one.

`tests/workspaces/N.tar.xz` is a small workspace of format version N, made of generated posts, with
each table's row count beside it. `python -m tests.test_formats` writes the current version's.
"""

import json
import shutil
import tarfile
import tempfile
from pathlib import Path

import pytest

from tagtide.demo import demo_examples, demo_stream
from tagtide.flows import launch
from tagtide.jobs.topics import add_topic
from tagtide.store.database import FORMAT_VERSION
from tagtide.workspace import Workspace
from tests.support import rows

SAVED = Path(__file__).with_name("workspaces")
COLUMNS = """select table_name, column_name, data_type, is_nullable from duckdb_columns()
    where not internal order by all"""


def row_counts(workspace):
    names = rows(workspace, "select table_name from duckdb_tables() order by all")
    return {name: rows(workspace, f"select count(*) from {name}")[0][0] for (name,) in names}


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_workspace_of_each_version_opens_whole(tagtide, tmp_path, version):
    with tarfile.open(SAVED / f"{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    old = Workspace(tmp_path / "workspace")
    assert row_counts(old).items() >= json.loads((old.root / "counts.json").read_text()).items()
    # A table that changed with no new version and no migration fails here.
    assert rows(old, COLUMNS) == rows(Workspace(tmp_path / "new").create(), COLUMNS)
    tried = tagtide("topic", "try", "emergencies", "Flood warning", "--format", "json")
    assert json.loads(tried.out)[0]["on_topic"]
    for command in (["keywords", "--topic", "emergencies"], ["events", "--topic", "emergencies"]):
        assert len(json.loads(tagtide(*command, "--format", "json").out)) > 1
    assert tagtide("report").code == 0


def save_current_version():
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder) / "workspace").create()
        posts = demo_stream(scale=0.02).select("id", "created_at", "text", "author")
        posts.write_parquet(workspace.root / "posts.parquet")
        source = {"kind": "recording", "path": "posts.parquet"}
        workspace.change_settings({"source": source, "window": "1d", "tracking.budget": 100})
        add_topic(workspace, "emergencies", examples=demo_examples(200))
        add_topic(workspace, "band", match=["Paper Lanterns"])
        launch.run_hourly(workspace)
        launch.run_hourly(workspace)
        launch.run_daily(workspace)
        launch.replay(workspace, workspace.root / "posts.parquet", "emergencies")
        (workspace.root / "counts.json").write_text(json.dumps(row_counts(workspace)))
        workspace.store.rewrite()
        for generated in (workspace.state, workspace.reports):
            shutil.rmtree(generated)
        with tarfile.open(SAVED / f"{FORMAT_VERSION}.tar.xz", "w:xz") as archive:
            archive.add(workspace.root, "workspace")


if __name__ == "__main__":
    save_current_version()
