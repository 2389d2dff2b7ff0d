"""From posts to their distinct, cleaned tagsets."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tagtide.errors import TagtideError
from tagtide.lattice.arrays import NONE, Counts, Ids, bounds_of, ids_where, renumber
from tagtide.lattice.cleaning import CleanTags, clean_tags
from tagtide.lattice.stems import STOP_TAGS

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
    clean = clean_tags(posts, stop_tags, stem)
    spellings, lengths = clean.spellings, clean.lengths
    kept = np.minimum(lengths, max_tags, out=np.empty(len(lengths), np.int8))
    bounds, tags, of_post = _distinct(clean, kept)
    if max_subsets is None:
        max_subsets = max(MAX_SUBSETS, SUBSETS_PER_TAGSET * (len(bounds) - 1))
    if _subsets(np.diff(bounds)).sum() > max_subsets:
        kept = _lengths_that_fit(lengths, of_post, max_tags, max_subsets)
        bounds, tags, of_post = _distinct(clean, kept)

    used = np.zeros(len(spellings), np.bool_)
    used[tags] = True
    sizes = np.zeros(len(bounds), np.int64)
    np.add.at(sizes, of_post, 1)
    cut = np.flatnonzero(kept < lengths)
    shortened = Shortened()
    if len(cut):
        before, after = lengths[cut], kept[cut]
        dropped = int((before - after).sum())
        shortened = Shortened(len(cut), dropped, int(after.min()), int(before.max()))
    return Tagsets(
        spellings.filter(used), bounds, renumber(used)[tags], sizes[:-1], of_post, shortened
    )


def _distinct(clean: CleanTags, kept: NDArray[np.int8]) -> tuple[Counts, Ids, Ids]:
    """The distinct tagsets and each post's, once each post is cut to its last `kept` tags."""
    # Most posts have one tag, and these need no sorting. The spare place stands for -1.
    of_post = clean.tags[clean.ends - 1] if len(clean.tags) else np.empty_like(clean.ends)
    of_post[kept != 1] = NONE
    is_alone = np.zeros(len(clean.spellings) + 1, np.bool_)
    is_alone[of_post] = True
    number = renumber(is_alone)
    number[NONE] = NONE
    of_post, blocks = number[of_post], [ids_where(is_alone[:-1])]
    counts, longer = [0, len(blocks[0])], np.flatnonzero(kept > 1)
    while len(longer):
        length = len(counts)
        is_next = kept[longer] == length
        posts, longer = longer[is_next], longer[~is_next]
        starts = clean.ends[posts] - length
        rank = clean.tags[starts]
        for place in range(1, length):
            pairs = pl.Series(rank.astype(np.int64) << 32 | clean.tags[starts + place])
            rank = pairs.rank("dense").to_numpy().view(np.int32) - 1
        example = np.empty(rank.max(initial=NONE) + 1, np.int32)
        example[rank] = starts
        of_post[posts] = rank + sum(counts)
        blocks.append(clean.tags[example[:, None] + np.arange(length, dtype=np.int32)].ravel())
        counts.append(len(example))
    return bounds_of(np.repeat(np.arange(len(counts)), counts)), np.concatenate(blocks), of_post


def _subsets(lengths: Counts) -> Counts:
    """The subsets of a tagset other than itself, its single tags and the empty set."""
    return np.maximum(2**lengths - lengths - 2, 0)


def _lengths_that_fit(
    lengths: Ids, of_post: Ids, max_tags: int, max_subsets: int
) -> NDArray[np.int8]:
    """Tags for each post to keep: all for the shorter posts, an equal share for the longest."""
    pairs = pl.Series(lengths.astype(np.int64) << 32 | (of_post + 1)).unique().to_numpy()
    length, tagsets = np.unique(pairs >> 32, return_counts=True)
    spent = bounds_of(tagsets * _subsets(np.minimum(length, max_tags)))
    first_cut = int(np.argmax(spent[1:] > max_subsets))
    share = (max_subsets - spent[first_cut]) // tagsets[first_cut:].sum()
    keep = max(int(np.searchsorted(_subsets(np.arange(max_tags)), share, side="right")) - 1, 1)
    allowed = np.where(lengths < length[first_cut], max_tags, keep)
    return np.minimum(lengths, allowed).astype(np.int8)
