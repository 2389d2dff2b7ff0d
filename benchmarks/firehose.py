"""A generated day shaped like the lattice paper's, as counted tagsets and as text in Parquet.

Both are made once and kept in `CACHE` (1.6 GB). `python -m benchmarks.firehose` makes them and prints
the Parquet file's path.
"""

import os
import pickle
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from tagtide.lattice import Tagsets, count_tagsets

CACHE = Path(os.environ.get("TAGTIDE_BENCH_CACHE", Path.home() / ".cache" / "tagtide-bench"))
POSTS = 37_000_000
DAY = datetime(2012, 2, 8, tzinfo=UTC)

_BATCH = 1_000_000
_TAGS, _WORDS, _WORDS_PER_POST = 30_000_000, 50_000, 9
# The share of posts with one tag, two tags, and so on up to the paper's ten.
_LENGTHS = np.array([722_000, 249_000, 23_000, 4_500, 950, 260, 80, 35, 14, 10])
_RELATED = 0.72
_SYLLABLES = pl.Series([c + v for c in "bdfgklmnprstvz" for v in "aeiou"])


def _zipf(
    rng: np.random.Generator, count: int, ranks: int, slope: float, flat: float
) -> np.ndarray:
    """Ranks from 0, drawn with a chance that falls as (rank + flat) ** -slope."""
    head, tail = flat ** (1 - slope), (ranks + flat) ** (1 - slope)
    return ((head - rng.random(count) * (head - tail)) ** (1 / (1 - slope)) - flat).astype(np.int64)


def _spell(numbers: np.ndarray, syllables: int) -> pl.Series:
    """A distinct made-up word for each number. Neighbours do not look alike."""
    base = len(_SYLLABLES)
    mixed = (numbers + 1) * 1_000_000_007 % base**syllables
    parts = [pl.lit(_SYLLABLES.gather(mixed // base**i % base)) for i in range(syllables)]
    return pl.select(pl.concat_str(parts)).to_series()


def _tag_batches(posts: int) -> Iterator[pl.Series]:
    """Each post draws a subject, then tags that go with that subject or are simply popular."""
    for batch, start in enumerate(range(0, posts, _BATCH)):
        rng, count = np.random.default_rng([2012, batch]), min(_BATCH, posts - start)
        lengths = rng.choice(len(_LENGTHS), count, p=_LENGTHS / _LENGTHS.sum()) + 1
        post = np.repeat(np.arange(count), lengths)
        subject = _zipf(rng, count, _TAGS, 1.195, 6)[post]
        # A subject's companions are a fixed list, of about its own popularity.
        companion = _zipf(rng, len(post), 10_000, 1.9, 1.5) + 1
        related = (subject * 40_503 + companion * 2_654_435_761) % (3 * subject + 40 * companion**2)
        popular = _zipf(rng, len(post), _TAGS, 1.195, 6)
        tags = np.where(rng.random(len(post)) < _RELATED, related, popular)
        tags = np.where(np.diff(post, prepend=-1) > 0, subject, tags)
        frame = pl.DataFrame({"post": post, "tags": _spell(tags, 5)}).set_sorted("post")
        yield frame.group_by("post", maintain_order=True).agg("tags")["tags"]


def tagged_posts(posts: int = POSTS) -> pl.DataFrame:
    """The first posts of the day, as a `tags` column."""
    return pl.concat(_tag_batches(posts)).to_frame()


def counted_tagsets(posts: int = POSTS) -> Tagsets:
    """The tagsets of the first posts of the day, without each post's number."""
    path = CACHE / f"tagsets-{posts}.pickle"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        counted = count_tagsets(tagged_posts(posts))._replace(of_post=np.empty(0, np.int32))
        path.write_bytes(pickle.dumps(counted))
    return pickle.loads(path.read_bytes())


def _post_batches(posts: int) -> Iterator[pl.DataFrame]:
    vocabulary = _spell(np.arange(_WORDS), 3)
    for batch, tags in enumerate(_tag_batches(posts)):
        rng = np.random.default_rng([2013, batch])
        row = pl.int_range(pl.len(), dtype=pl.Int64) + batch * _BATCH
        words = [
            pl.lit(vocabulary.gather(_zipf(rng, len(tags), _WORDS, 1.1, 3)))
            for _ in range(_WORDS_PER_POST)
        ]
        yield tags.to_frame().select(
            id=row.cast(pl.String),
            created_at=pl.lit(DAY) + pl.duration(milliseconds=row * 86_400_000 // posts),
            text=pl.concat_str(*words, "#" + pl.col("tags").list.join(" #"), separator=" "),
        )


def posts_file(posts: int = POSTS) -> Path:
    """A Parquet file of `id`, `created_at` and `text`: nine words and then the post's hashtags."""
    path = CACHE / f"posts-{posts}.parquet"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial, schema = path.with_suffix(".tmp"), next(_post_batches(1)).to_arrow().schema
        with pq.ParquetWriter(partial, schema, compression="zstd", use_dictionary=False) as writer:
            for frame in _post_batches(posts):
                writer.write_table(frame.to_arrow(), row_group_size=_BATCH // 4)
        partial.rename(path)
    return path


if __name__ == "__main__":
    counted_tagsets()
    print(posts_file())
