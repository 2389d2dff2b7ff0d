"""A flood of posts with 30 tags each, among ordinary ones."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.firehose import tagged_posts
from benchmarks.harness import Page, cost_of
from benchmarks.lattices import PAPER_METHODS
from tagtide.lattice import build_lattice, count_tagsets

FLOOD, TAGS, POOL, ORDINARY = 200_000, 30, 1_000_000, 200_000
SECONDS, GIGABYTES = 60, 4


def flooded_posts() -> pl.DataFrame:
    rng = np.random.default_rng(0)
    # One tag from each of 30 ranges, so that no post repeats a tag.
    numbers = rng.integers(POOL // TAGS, size=(FLOOD, TAGS)) * TAGS + np.arange(TAGS)
    flood = ("spam" + pl.Series(numbers.ravel()).cast(pl.String)).reshape(numbers.shape)
    return pl.concat([tagged_posts(ORDINARY), flood.arr.to_list().to_frame("tags")])


def main() -> None:
    page = Page("lattice_flood_speed", "A flood of long tagsets")
    posts = flooded_posts()
    tagsets = count_tagsets(posts)
    lattice = build_lattice(tagsets)
    alone = count_tagsets(posts.head(ORDINARY))
    kept = np.diff(tagsets.bounds)[tagsets.of_post[:ORDINARY]]
    whole = int((kept == np.diff(alone.bounds)[alone.of_post]).sum())
    page.text(f"""
        {FLOOD:,} distinct posts with {TAGS} tags each, out of {POOL:,}, follow {ORDINARY:,}
        ordinary posts of up to {kept.max()} tags. Whole, they would make 2^30 nodes each. The
        target is {SECONDS} s and {GIGABYTES} GB, with no post lost and the ordinary posts whole.

        The lattice holds {lattice.posts:,} of the {posts.height:,} posts on {lattice.nodes:,}
        nodes, and {whole:,} of the ordinary posts keep all their tags. The user is told:

        > {tagsets.shortened.message()}

        Each row is one `tagtide events FILE --method NAME`, from start to exit.
    """)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "flood.parquet"
        posts.write_parquet(path)
        for method in (*PAPER_METHODS, "mft", "auto"):
            cost = cost_of(
                Path(sys.executable).with_name("tagtide"), "events", path, "--method", method
            )
            met = cost.seconds <= SECONDS and cost.peak_mb <= 1000 * GIGABYTES
            figures = {"seconds": cost.seconds, "peak GB": cost.peak_mb / 1000}
            rows.append({"method": method, **figures, "met": "yes" if met else "no"})
    page.table(rows)
    page.save()


if __name__ == "__main__":
    main()
