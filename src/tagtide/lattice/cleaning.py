"""From tags as written to numbers: normalised, stemmed, and without stop tags."""

from collections.abc import Collection
from typing import NamedTuple

import numba
import numpy as np
import polars as pl
import pyarrow as pa

from tagtide.errors import TagtideError
from tagtide.lattice.arrays import NONE, Counts, Flags, Ids, renumber
from tagtide.lattice.stems import commonest_inflections
from tagtide.text import normalise_tag


class CleanTags(NamedTuple):
    """A post's distinct tags are the `lengths[post]` before `tags[ends[post]]`, rarest first."""

    spellings: pl.Series
    tags: Ids
    ends: Ids
    lengths: Ids


def clean_tags(posts: pl.DataFrame, stop_tags: Collection[str], stem: bool) -> CleanTags:
    if isinstance(stop_tags, str):
        raise TagtideError("stop_tags must be a list of tags, not one string.")
    lists = _tag_lists(posts)
    lengths = lists.list.len().fill_null(0).to_numpy(writable=True).view(np.int32)
    written, codes = _encode(lists)
    uses, english = np.zeros(len(written), np.int64), np.zeros(len(written), np.bool_)
    _count_uses(codes, lengths, _may_be_english(posts), uses, english)
    spellings, tag_of_code = _number_tags(written, uses, english, stop_tags, stem)
    tags, ends = tag_of_code[codes], np.empty_like(lengths)
    _sort_rows(tags, lengths, ends)
    return CleanTags(spellings, tags, ends, lengths)


def _encode(lists: pl.Series) -> tuple[pl.Series, Ids]:
    """The distinct tags as written, and each list's places in them, end to end."""
    # Arrow's dictionary is quicker than a Polars categorical on millions of distinct tags.
    pieces = [
        chunk.to_arrow(compat_level=pl.CompatLevel.newest()).flatten()
        for chunk in lists.get_chunks()
    ]
    if not any(map(len, pieces)):
        return pl.Series(dtype=pl.String), pa.array([], pa.int32()).to_numpy()
    coded = pa.chunked_array(pieces).dictionary_encode("encode").combine_chunks()
    return pl.Series(coded.dictionary).fill_null(""), coded.indices.to_numpy()


@numba.njit(cache=True, nogil=True)
def _count_uses(codes: Ids, lengths: Ids, is_english: Flags, uses: Counts, english: Flags) -> None:
    """Count each code's uses, and mark those that an English post uses."""
    end = 0
    for post in range(len(lengths)):
        for place in range(end, end + lengths[post]):
            uses[codes[place]] += 1
            english[codes[place]] |= is_english[post]
        end += lengths[post]


def _number_tags(
    written: pl.Series, uses: Counts, english: Flags, stop_tags: Collection[str], stem: bool
) -> tuple[pl.Series, Ids]:
    """Spellings from the rarest, and the place in them of each tag as written (-1 if stopped)."""
    stopped = normalise_tag(pl.lit(pl.Series(["", *stop_tags]))).implode()
    # The order is the same, but sorting on a number first is eight times as quick.
    padded = (pl.col("spelling") + "\0" * 8).cast(pl.Binary)
    first_bytes = padded.bin.head(8).bin.reinterpret(dtype=pl.UInt64, endianness="big")
    codes, spellings = (
        pl.DataFrame({"spelling": written})
        .with_columns(normalise_tag(pl.col("spelling")))
        .with_row_index()
        .filter(~pl.col("spelling").is_in(stopped))
        .sort(first_bytes, "spelling")
    )
    code, is_new = codes.to_numpy(), spellings.ne_missing(spellings.shift()).to_numpy()
    spellings, starts, tag = spellings.filter(is_new), np.flatnonzero(is_new), renumber(is_new)
    uses = np.add.reduceat(uses[code], starts)
    if stem:
        head = commonest_inflections(spellings, uses, np.logical_or.reduceat(english[code], starts))
        tag, uses = head[tag], np.bincount(head, uses, len(head)).astype(np.int64)
    rarest_first = np.argsort(-uses, kind="stable")[::-1]
    number = np.empty(len(uses), np.int32)
    number[rarest_first] = np.arange(len(uses))
    tag_of_code = np.full(len(written), NONE, np.int32)
    tag_of_code[code] = number[tag]
    return spellings.gather(rarest_first).rename("tag"), tag_of_code


def _tag_lists(posts: pl.DataFrame) -> pl.Series:
    if "tags" not in posts.columns:
        raise TagtideError(f"The posts have no `tags` column, only: {', '.join(posts.columns)}.")
    tags = posts["tags"]
    kind = tags.dtype
    if kind != pl.Null and (not isinstance(kind, pl.List | pl.Array) or kind.inner.is_nested()):
        raise TagtideError(f"The `tags` column holds {kind}. Make it a list of tags for each post.")
    return tags.cast(pl.List(pl.String))


def _may_be_english(posts: pl.DataFrame) -> Flags:
    if "lang" not in posts.columns or not posts["lang"].count():
        return np.ones(posts.height, np.bool_)
    # `und`, `zxx` and the private `q..` codes are what platforms give posts with no words.
    english_or_unknown = r"(?i)^(?:en|eng|english|und|zxx|q[a-t][a-z]|)(?:[-_]|$)"
    langs = posts["lang"].cast(pl.String)
    return langs.str.contains(english_or_unknown).fill_null(True).to_numpy(writable=True)


@numba.njit(cache=True, nogil=True)
def _sort_rows(tags: Ids, lengths: Ids, ends: Ids) -> None:
    """Sort each post's tags in place, and close up repeats and stopped tags."""
    used = start = 0
    for post in range(len(lengths)):
        end, gap, first = start + lengths[post], lengths[post], used
        # Shell sort: as quick as insertion on three tags, and not quadratic on a million.
        while gap > 1:
            gap = (gap + 1) // 3
            for place in range(start + gap, end):
                tag, hole = tags[place], place
                while hole - gap >= start and tags[hole - gap] > tag:
                    tags[hole] = tags[hole - gap]
                    hole -= gap
                tags[hole] = tag
        previous = NONE
        for place in range(start, end):
            if tags[place] != previous:
                previous = tags[used] = tags[place]
                used += 1
        start, lengths[post], ends[post] = end, used - first, used
