import resource
import subprocess

import polars as pl

from tagtide.jobs.importing import import_files
from tests.kills import kill_runs
from tests.support import TAGTIDE, rows


def test_killed_runs_end_as_an_unbroken_one_does(tmp_path, prefect_server):
    assert kill_runs(tmp_path, kills=3) > 0


def test_a_full_disk_is_explained_and_loses_nothing(workspace, tmp_path):
    def archive(name, count):
        number = pl.int_range(count, eager=True)
        pl.DataFrame({"text": number.hash().cast(pl.String) + name}).write_parquet(tmp_path / name)
        return tmp_path / name

    import_files(workspace, archive("small.parquet", 10))
    room = workspace.store.path.stat().st_size
    full = subprocess.run(
        [*TAGTIDE, "-w", workspace, "import", archive("large.parquet", 400_000)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert full.returncode == 1
    assert "is full" in full.stderr
    assert "Traceback" not in full.stderr
    assert rows(workspace, "select count(*) from posts where text like '%small%'") == [(10,)]
    import_files(workspace, tmp_path / "large.parquet")
    assert rows(workspace, "select count(*) from posts") == [(400_010,)]
