"""How fast `tagtide import` is, beside a bare DuckDB load and beside twarc-csv."""

import shutil
import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.harness import DATA, Page, best_seconds, cost_of
from benchmarks.import_files import TAGTIDE, stream_copy, write_twarc_pages
from tagtide.readers import messages, read_posts

COPIES = 6
TWARC_PAGES = 1000
# The command behind `twarc2 csv`, which itself does not start with a recent setuptools. It calls
# DataFrame.map by the name that pandas 3 dropped.
TWARC_CSV = """
import pandas, twarc_csv
pandas.DataFrame.applymap = pandas.DataFrame.map
twarc_csv.csv()
"""
BARE_LOAD = """
import duckdb, sys
with duckdb.connect(sys.argv[1]) as database:
    database.execute(f"create table posts as from '{sys.argv[2]}'")
"""


def quickest(folder: Path, *command: str | Path) -> float:
    """The better of two runs, each writing into a new `folder`."""
    seconds = []
    for _ in range(2):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        seconds.append(cost_of(*command).seconds)
    return min(seconds)


def flat_files(page: Page, scratch: Path) -> None:
    posts = pl.concat(map(stream_copy, range(COPIES)))
    out, rows = scratch / "out", []
    writers = {"csv": posts.write_csv, "jsonl": posts.write_ndjson, "parquet": posts.write_parquet}
    for suffix, write in writers.items():
        write(file := scratch / f"posts.{suffix}")
        bare = quickest(out, sys.executable, "-c", BARE_LOAD, out / "bare.duckdb", file)
        ours = quickest(out, TAGTIDE, "-w", out, "import", file)
        rows.append(
            {
                "file": suffix,
                "MB": file.stat().st_size // 10**6,
                "DuckDB, s": bare,
                "tagtide, s": ours,
                "share of DuckDB's speed": bare / ours,
                "target": "0.333 or more",
            }
        )
        file.unlink()
    page.text(f"""
        ## Flat files
        {posts.height:,} posts: {COPIES} copies of `stream_ira_2016` with 19-digit ids. The bare
        load is `create table posts as from 'FILE'` into a new database file. `import` also checks
        every row, finds its hashtags and drops repeats.
    """)
    page.table(rows)


def twarc_files(page: Page, scratch: Path) -> None:
    out, file = scratch / "out", scratch / "pages.jsonl"
    count = write_twarc_pages(file, TWARC_PAGES)
    theirs = cost_of(sys.executable, "-c", TWARC_CSV, file, scratch / "twarc.csv").seconds
    ours = quickest(out, TAGTIDE, "-w", out, "import", file)
    page.text(f"""
        ## twarc2 pages
        {count:,} posts in {file.stat().st_size // 10**6} MB: the two real pages of
        `formats/twarc2_pages.jsonl`, lengthened and repeated under new ids. twarc-csv runs once.
    """)
    row = {"twarc-csv, s": theirs, "tagtide, s": ours, "times as fast": theirs / ours}
    page.table([row | {"target": "10 or more"}])


def in_memory(page: Page) -> None:
    lines = (DATA / "formats" / "bluesky_jetstream.jsonl").read_text().splitlines()
    events = [line for line in lines if '"collection":"app.bsky.feed.post"' in line] * 2000
    small = DATA / "labelled_tweettopic_19.parquet"
    page.text("## Inside a running process")
    page.table(
        [
            {
                "work": f"Jetstream post events mapped a second, in a batch of {len(events):,}",
                "measured": len(events) / best_seconds(lambda: messages.jetstream(events)),
                "target": "over 50,000",
            },
            {
                "work": "`read_posts` on a Parquet file of 5,790 posts, in seconds",
                "measured": best_seconds(lambda: read_posts(small)),
            },
        ]
    )


def main() -> None:
    page = Page("import_speed", "Import speed")
    page.text("Commands are timed whole, start-up included, as the better of two runs.")
    with tempfile.TemporaryDirectory() as scratch:
        flat_files(page, Path(scratch))
        twarc_files(page, Path(scratch))
    in_memory(page)
    page.save()


if __name__ == "__main__":
    main()
