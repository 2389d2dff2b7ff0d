import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from distributed import Client, LocalCluster

from tagtide.flows import launch
from tagtide.jobs.topics import add_topic
from tagtide.workspace import Workspace
from tests.live.support import eventually
from tests.support import rows, small_stream, snapshot

pytestmark = pytest.mark.usefixtures("prefect_server")
RESULTS = ("posts", "verdicts", "days", "events", "event_posts", "stories", "partitions")


@pytest.fixture
def archive(tmp_path):
    """Six days in two files, beside one that holds no posts."""
    start = small_stream()["created_at"].min()
    posts = small_stream().select(
        "id", "text", created_at=start + (pl.col("created_at") - start) * 3
    )
    folder = tmp_path / "archive"
    folder.mkdir()
    posts[:900].write_parquet(folder / "a.parquet")
    posts[900:].write_ndjson(folder / "b.jsonl")
    (folder / "notes.md").write_text("Collected in March.")
    return folder


def with_topic(workspace):
    add_topic(workspace, "quakes", match=["quake", "earthquake", "aftershock"])
    return workspace


def test_a_backfill_covers_its_range_and_resumes(tagtide, workspace, archive):
    with_topic(workspace)
    first = tagtide("backfill", archive, "--to", "2026-03-11")
    assert first.code == 0
    assert rows(workspace, "select count(distinct day) from days") == [(2,)]
    assert rows(workspace, "select count(*) from posts") == [(small_stream().height,)]
    rest = tagtide("backfill", archive)
    assert "rows" in first.err
    assert "rows" not in rest.err
    assert rows(workspace, "select count(distinct day), count(distinct topic) from days") == [
        (6, 2)
    ]
    assert "No finished day" in tagtide("backfill", "--from", "2026-05-01").err


def test_dask_gives_the_local_result_though_a_worker_is_killed(workspace, archive, tmp_path):
    launch.backfill(with_topic(workspace), [archive])
    shared = with_topic(Workspace(tmp_path / "shared").create())
    cluster = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
    address = cluster.scheduler_address
    options = ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, *options]
    workers = [subprocess.Popen([*command, "--name", str(number)]) for number in range(2)]
    try:
        with cluster, Client(address, set_as_default=False) as client, ThreadPoolExecutor() as pool:
            client.wait_for_workers(2, timeout=120)

            def kill_a_busy_worker():
                """Once the first of the six days is done."""
                eventually(lambda: any(client.has_what().values()), 180)
                busy = next(address for address, tasks in client.processing().items() if tasks)
                names = {a: w["name"] for a, w in client.scheduler_info()["workers"].items()}
                workers[int(names[busy])].kill()

            killing = pool.submit(kill_a_busy_worker)
            launch.backfill(shared, [archive], dask=address)
            killing.result()
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
    assert snapshot(shared, RESULTS) == snapshot(workspace, RESULTS)
