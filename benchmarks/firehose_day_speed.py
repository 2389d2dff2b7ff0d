"""A firehose day, from post text in Parquet to stored partitions, through the daily flow."""

import sqlite3
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.firehose import POSTS, posts_file
from benchmarks.harness import Page, cost_of

SECONDS, GIGABYTES = 90, 8
_TABLES = ("tagsets", "lattice_nodes", "lattice_edges", "partitions", "partition_nodes", "events")


def _task_runs(workspace: Path) -> list[tuple[str, datetime, datetime]]:
    """Each task's name, start and end, from the records of the workspace's Prefect server."""
    with closing(sqlite3.connect(next(workspace.rglob("prefect.db")))) as records:
        runs = records.execute(
            "select name, start_time, end_time from task_run order by start_time"
        )
        return [
            (name, *(datetime.fromisoformat(time).replace(tzinfo=UTC) for time in times))
            for name, *times in runs
        ]


def main() -> None:
    page, file = Page("firehose_day_speed", "A firehose day through the daily flow"), posts_file()
    page.text(f"""
        `tagtide import` and then `tagtide run daily`, with default settings, in a new workspace.
        The file has the {POSTS:,} posts of [the generated day](lattice_speed.md), each nine words
        and its hashtags, in {file.stat().st_size / 1e9:.1f} GB of Parquet. Memory is the peak over
        all processes, Prefect's server too. The target runs from the start of the import until
        AMSP's and MST's partitions are committed. The flow then goes on to events and the report.
    """)
    with tempfile.TemporaryDirectory() as folder:
        tagtide = (Path(sys.executable).with_name("tagtide"), "-w", folder)
        importing = cost_of(*tagtide, "import", file)
        started = datetime.now(UTC)
        daily = cost_of(*tagtide, "run", "daily")
        tasks = _task_runs(Path(folder))
        counts = ", ".join(f"(select count(*) from {table}) as {table}" for table in _TABLES)
        stored = cost_of(*tagtide, "sql", f"select {counts}", "--format", "csv").stdout.split()[1]

    committed = next(end for name, _, end in tasks if name.startswith("partitions"))
    seconds = importing.seconds + (committed - started).total_seconds()
    peak = max(importing.peak_mb, daily.peak_mb) / 1000
    page.table(
        [
            {
                "figure": name,
                "target": goal,
                "measured": value,
                "met": "yes" if value <= goal else "no",
            }
            for name, goal, value in [
                ("seconds to stored partitions", SECONDS, seconds),
                ("peak GB, to the end of the flow", GIGABYTES, peak),
            ]
        ]
    )
    steps = [
        ("`tagtide import`", importing.seconds),
        ("starting Prefect and the flow", (tasks[0][1] - started).total_seconds()),
        *((f"task: {name}", (end - start).total_seconds()) for name, start, end in tasks),
        ("both commands, start to exit", importing.seconds + daily.seconds),
    ]
    page.table([{"step": step, "seconds": took} for step, took in steps])
    rows = zip(_TABLES, stored.split(","), strict=True)
    page.table([{"table": table, "rows stored": int(count)} for table, count in rows])
    page.save()


if __name__ == "__main__":
    main()
