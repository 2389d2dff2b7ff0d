"""From posts to their distinct, cleaned tagsets."""

from collections.abc import Collection
from typing import NamedTuple

import numba
import numpy as np
import polars as pl
import pyarrow as pa

from tagtide.errors import TagtideError
from tagtide.lattice.arrays import NONE, Counts, Flags, Ids, bounds_of, renumber
from tagtide.lattice.stems import STOP_TAGS, commonest_inflections
from tagtide.text import normalise_tag

MAX_TAGS = 10
MAX_SUBSETS = 20_000_000
SUBSETS_PER_TAGSET = 8
_MOST_TAGS_ALLOWED = 24


class Shortened(NamedTuple):
    """How many posts lost their rarest tags, how many tags went, and the fewest one was left."""

    posts: int = 0
    tags_dropped: int = 0
    fewest_kept: int = 0
    longest: int = 0

    def message(self) -> str | None:
        """A sentence for the user, unless every tagset is whole."""
        if not self.posts:
            return None
        return (
            f"Shortened {self.posts:,} {'post' if self.posts == 1 else 'posts'} of up to "
            f"{self.longest:,} tags to the commonest {self.fewest_kept} or more, "
            f"leaving {self.tags_dropped:,} tags out of the lattice. No post was dropped."
        )


class Tagsets(NamedTuple):
    """Tagset `i` is `tags[bounds[i]:bounds[i + 1]]`, ascending, and `sizes[i]` posts carry it.

    Tags are numbered from the rarest, and tagsets by length and then by their tags, so no number
    depends on the order of the posts. `of_post` is -1 for a post with no tag left.
    """

    spellings: pl.Series
    bounds: Counts
    tags: Ids
    sizes: Counts
    of_post: Ids
    shortened: Shortened


class _Rows(NamedTuple):
    """Each post's distinct tags, ascending, end to end."""

    bounds: Counts
    tags: Ids


def count_tagsets(
    posts: pl.DataFrame,
    *,
    stop_tags: Collection[str] = STOP_TAGS,
    stem: bool = True,
    max_tags: int = MAX_TAGS,
    max_subsets: int | None = None,
) -> Tagsets:
    """Clean the `tags` column of `posts`, and count the posts that carry each set of tags.

    Stop tags go, and inflections merge under their commonest spelling. With a `lang` column, a
    tag seen only in other languages than English is not stemmed.

    A tagset of d tags adds up to 2^d nodes to the lattice. So posts keep their `max_tags`
    commonest tags, and the longest keep fewer if the tagsets would still have over `max_subsets`
    subsets besides themselves and single tags (by default 20 million, or 8 for each tagset).
    """
    if not 1 <= max_tags <= _MOST_TAGS_ALLOWED:
        raise TagtideError(f"max_tags must be from 1 to {_MOST_TAGS_ALLOWED}, not {max_tags}.")
    if isinstance(stop_tags, str):
        raise TagtideError("stop_tags must be a list of tags, not one string.")
    spellings, rows = _clean(posts, stop_tags, stem)
    lengths = np.subtract(rows.bounds[1:], rows.bounds[:-1], dtype=np.int32)
    kept = np.minimum(lengths, max_tags)
    bounds, tags, of_post = _distinct(rows, kept)
    if max_subsets is None:
        max_subsets = max(MAX_SUBSETS, SUBSETS_PER_TAGSET * (len(bounds) - 1))
    if _subsets(np.diff(bounds)).sum() > max_subsets:
        kept = _lengths_that_fit(lengths, of_post, max_tags, max_subsets)
        bounds, tags, of_post = _distinct(rows, kept)

    used = np.zeros(len(spellings), np.bool_)
    used[tags] = True
    sizes = _count(of_post, len(bounds))[:-1]
    cut = np.flatnonzero(kept < lengths)
    shortened = Shortened()
    if len(cut):
        before, after = lengths[cut], kept[cut]
        dropped = int((before - after).sum())
        shortened = Shortened(len(cut), dropped, int(after.min()), int(before.max()))
    return Tagsets(spellings.filter(used), bounds, renumber(used)[tags], sizes, of_post, shortened)


def _clean(posts: pl.DataFrame, stop_tags: Collection[str], stem: bool) -> tuple[pl.Series, _Rows]:
    """The tags' spellings, rarest first, and each post's tags by number."""
    lists = _tag_lists(posts)
    lengths = lists.list.len().fill_null(0).to_numpy()
    written, codes = _encode(lists)
    english = np.full(len(written), "lang" not in posts.columns)
    if "lang" in posts.columns:
        english[codes[np.repeat(_may_be_english(posts["lang"]), lengths)]] = True
    spellings, tag_of_code = _number_tags(
        written, _count(codes, len(written)), english, stop_tags, stem
    )
    bounds, tags = bounds_of(lengths), tag_of_code[codes]
    return spellings, _Rows(bounds, tags[: _sort_rows(bounds, tags)])


def _encode(lists: pl.Series) -> tuple[pl.Series, Ids]:
    """The distinct tags as written, and each list's places in them, end to end."""
    # Arrow's dictionary is quicker than a Polars categorical on millions of distinct tags.
    pieces = [
        chunk.to_arrow(compat_level=pl.CompatLevel.newest()).flatten()
        for chunk in lists.get_chunks()
    ]
    if not any(map(len, pieces)):
        return pl.Series(dtype=pl.String), np.empty(0, np.int32)
    coded = pa.chunked_array(pieces).dictionary_encode("encode").combine_chunks()
    return pl.Series(coded.dictionary).fill_null(""), coded.indices.to_numpy()


def _count(codes: Ids, distinct: int) -> Counts:
    # `np.bincount` would first copy the codes to twice their width.
    counts = np.zeros(distinct, np.int64)
    np.add.at(counts, codes, 1)
    return counts


def _number_tags(
    written: pl.Series, uses: Counts, english: Flags, stop_tags: Collection[str], stem: bool
) -> tuple[pl.Series, Ids]:
    """Spellings from the rarest, and the place in them of each tag as written (-1 if stopped)."""
    stopped = normalise_tag(pl.lit(pl.Series(["", *stop_tags]))).implode()
    codes, spellings = (
        pl.DataFrame({"spelling": written})
        .with_columns(normalise_tag(pl.col("spelling")))
        .with_row_index()
        .filter(~pl.col("spelling").is_in(stopped))
        .sort("spelling")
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


def _may_be_english(langs: pl.Series) -> Flags:
    # `und`, `zxx` and the private `q..` codes are what platforms give posts with no words.
    english_or_unknown = r"(?i)^(?:en|eng|english|und|zxx|q[a-t][a-z]|)(?:[-_]|$)"
    return langs.cast(pl.String).str.contains(english_or_unknown).fill_null(True).to_numpy()


@numba.njit(cache=True, nogil=True)
def _sort_rows(bounds: Counts, tags: Ids) -> int:
    """Sort each row in place, and close up repeats and stopped tags. Returns the new length."""
    used = start = 0
    for row in range(len(bounds) - 1):
        end, gap = bounds[row + 1], bounds[row + 1] - start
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
        start, bounds[row + 1] = end, used
    return used


def _distinct(rows: _Rows, kept: Ids) -> tuple[Counts, Ids, Ids]:
    """Number the distinct rows, once each is cut to its last `kept` tags."""
    of_post = np.full(len(kept), NONE, np.int32)
    blocks, counts = [np.empty(0, np.int32)], [0]
    for length in range(1, kept.max(initial=0) + 1):
        posts = kept == length
        starts = rows.bounds[1:][posts]
        starts -= length
        rank = rows.tags[starts]
        rank = renumber(_count(rank, rank.max(initial=0) + 1) > 0)[rank]
        for place in range(1, length):
            pairs = pl.Series(rank.astype(np.int64) << 32 | rows.tags[starts + place])
            rank = pairs.rank("dense").to_numpy().astype(np.int32) - 1
        example = np.empty(rank.max(initial=NONE) + 1, np.int64)
        example[rank] = starts
        rank += sum(counts)
        of_post[posts] = rank
        blocks.append(rows.tags[example[:, None] + np.arange(length)].ravel())
        counts.append(len(example))
    return bounds_of(np.repeat(np.arange(len(counts)), counts)), np.concatenate(blocks), of_post


def _subsets(lengths: Counts) -> Counts:
    """The subsets of a tagset other than itself, its single tags and the empty set."""
    return np.maximum(2**lengths - lengths - 2, 0)


def _lengths_that_fit(lengths: Ids, of_post: Ids, max_tags: int, max_subsets: int) -> Ids:
    """Tags for each post to keep: all for the shorter posts, an equal share for the longest."""
    pairs = pl.Series(lengths.astype(np.int64) << 32 | (of_post + 1)).unique().to_numpy()
    length, tagsets = np.unique(pairs >> 32, return_counts=True)
    spent = bounds_of(tagsets * _subsets(np.minimum(length, max_tags)))
    first_cut = int(np.argmax(spent[1:] > max_subsets))
    share = (max_subsets - spent[first_cut]) // tagsets[first_cut:].sum()
    keep = max(int(np.searchsorted(_subsets(np.arange(max_tags)), share, side="right")) - 1, 1)
    return np.minimum(
        lengths, np.where(lengths < length[first_cut], max_tags, keep), dtype=np.int32
    )
