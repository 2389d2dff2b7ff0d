"""Large files of real posts for the import benchmarks."""

import json
import sys
from pathlib import Path

import polars as pl

from benchmarks.harness import DATA

TAGTIDE = Path(sys.executable).with_name("tagtide")
_FIRST_ID = 1_300_000_000_000_000_000


def stream_copy(number: int) -> pl.DataFrame:
    """The 506,251 posts of `stream_ira_2016`, under ids and dates that no other copy has."""
    posts = pl.read_parquet(DATA / "stream_ira_2016.parquet")
    position = pl.int_range(pl.len()) + number * posts.height
    return posts.with_columns(
        id=(position * 4_194_301 + _FIRST_ID).cast(pl.String),
        created_at=pl.col("created_at") + pl.duration(days=181 * number),
    )


def write_twarc_pages(path: Path, count: int) -> int:
    """Pages of 90 real posts with all their expansions, under new ids. Returns the posts."""
    with (DATA / "formats" / "twarc2_pages.jsonl").open() as lines:
        pages = [json.loads(line) for line in lines]
    for page in pages:
        page["data"] = [dict(post) for post in page["data"] * 6]
        page["includes"] = {name: items * 6 for name, items in page["includes"].items()}
    written = 0
    with path.open("w") as file:
        for number in range(count):
            page = pages[number % len(pages)]
            for post in page["data"]:
                post["id"] = str(_FIRST_ID + (written := written + 1) * 4_194_301)
            file.write(json.dumps(page) + "\n")
    return written
