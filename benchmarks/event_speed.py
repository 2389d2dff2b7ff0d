"""Time and memory of `auto` up to a million posts, and the daily steps' cost on small days."""

import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from benchmarks.harness import DATA, Page, cost_of
from tagtide.jobs.daily import EVENTS, LATTICE, PARTITIONS, candidate_days, link_days
from tagtide.jobs.days import Scope, batches, survey
from tagtide.jobs.importing import import_files
from tagtide.store import ALL, LIVE
from tagtide.workspace import Workspace

SIZES = (250_000, 500_000, 1_000_000)
_TIMED = """
import sys, time, polars as pl
{}
posts = pl.read_parquet(sys.argv[1])
group(posts.head(2000))
start = time.perf_counter()
group(posts)
print(time.perf_counter() - start)
"""
_WAYS = {
    "auto": "from tagtide.jobs.events import find_events as group",
    "Leiden then naive Bayes": "from benchmarks.event_rivals import tag_leiden_bayes as group",
}


def real_posts(count: int) -> pl.DataFrame:
    """Every real text, shuffled, and then halves of two texts joined, to make up the number."""
    files = [
        path for path in sorted(DATA.glob("*.parquet")) if "text" in pl.read_parquet_schema(path)
    ]
    texts = pl.concat(pl.read_parquet(path, columns=["text"]) for path in files)
    texts = texts.sample(fraction=1, shuffle=True, seed=0)
    words = pl.col("text").str.split(" ")
    spliced = words.list.head(8).list.concat(words.shift().list.tail(8)).list.join(" ")
    return pl.concat([texts, texts.head(max(count - len(texts), 0)).select(spliced)]).head(count)


def large(page: Page, folder: Path) -> None:
    page.text("""
        ## A million posts

        Real posts of all the sample files, of which the last 6% are spliced from two. Seconds run
        from a frame of texts to each post's part, in a process that has compiled and imported
        everything. `auto`'s include describing its events. Memory is the process's peak.
        Targets: 30 s and 4 GB for a million, linear growth, and no slower than the rival.
    """)
    posts, file, rows = real_posts(max(SIZES)), folder / "posts.parquet", []
    for size in SIZES:
        posts.head(size).write_parquet(file)
        row: dict[str, object] = {"posts": size}
        for name, importing in _WAYS.items():
            cost = cost_of(sys.executable, "-c", _TIMED.format(importing), file)
            row |= {f"{name}, s": float(cost.stdout), f"{name}, MB": round(cost.peak_mb)}
        rows.append(row)
    page.table(rows)
    cost = cost_of(Path(sys.executable).with_name("tagtide"), "events", file)
    page.text("The whole of `tagtide events FILE` on the million:")
    page.table([{"seconds": cost.seconds, "MB": round(cost.peak_mb)}])


def small_days(page: Page, folder: Path) -> None:
    stream = pl.read_parquet(DATA / "stream_ira_2016.parquet").gather_every(7)
    stream.write_parquet(folder / "days.parquet")
    workspace = Workspace(folder / "workspace")
    import_files(workspace, folder / "days.parquet")
    scope, days = Scope(workspace, LIVE, ALL), candidate_days(workspace, LIVE)
    page.text(f"""
        ## Small days

        The daily steps for one topic on {len(days)} days with {len(stream):,} posts in all, from
        the store to the store, without Prefect's start. The target is well under a minute.
    """)
    rows = []
    for name in ("first run", "second run, all cached"):
        start = time.perf_counter()
        with workspace.store.lingering():
            for batch in batches(scope, survey(scope, days), workspace.settings().events):
                for step in (LATTICE, PARTITIONS, EVENTS):
                    step.bring_up_to_date(batch)
            link_days(scope)
        rows.append({"run": name, "seconds": time.perf_counter() - start})
    page.table(rows)


def main() -> None:
    page = Page("event_speed", "Events: speed")
    with tempfile.TemporaryDirectory() as folder:
        large(page, Path(folder))
        small_days(page, Path(folder))
    page.save()


if __name__ == "__main__":
    main()
