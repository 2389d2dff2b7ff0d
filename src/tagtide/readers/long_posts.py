"""An X account archive cuts long posts short, and keeps their whole texts in another file.

No id links the two, so a text belongs to the post that it continues, made at the same moment.
"""

from datetime import timedelta

import polars as pl

from tagtide.readers.entries import ENTRY
from tagtide.readers.mapping import unescaped

# X cuts at 280, where a character counts for at most two.
_SHORTEST_CUT = 100
_SAME_MOMENT = timedelta(minutes=1)
_OPENING = 10
# A reply's whole text leaves out whom it answers.
_ADDRESSEES = r"^(?:@\w+\s+)*"


class LongPosts:
    """Gathers both halves, since an archive's files come in any order."""

    def __init__(self) -> None:
        self._posts: list[pl.DataFrame] = []
        self._texts: list[pl.DataFrame] = []

    def without_texts(self, file: str, entries: pl.DataFrame) -> pl.DataFrame:
        is_text = pl.col("kind") == "long text"
        is_long = pl.col("text").str.len_chars() >= _SHORTEST_CUT
        self._posts.append(entries.filter(is_long, kind="post"))
        self._texts.append(entries.filter(is_text).with_columns(file=pl.lit(file)))
        return entries.filter(~is_text)

    def edits(self) -> dict[str, pl.DataFrame]:
        """Each file's texts, as edits of their posts. One that continues no post keeps its kind."""
        if not any(map(len, self._texts)):
            return {}
        texts = pl.concat(self._texts).with_row_index("row")
        pairs = (
            _keyed(pl.concat(self._posts))
            .join(_keyed(texts.select("row", "created_at", "text")), on="opening", suffix="_whole")
            .with_columns(apart=(pl.col("created_at") - pl.col("created_at_whole")).abs())
            .filter(pl.col("letters_whole").str.starts_with(pl.col("letters")))
            .filter(pl.col("apart") <= _SAME_MOMENT)
            .sort("apart", "row", "id")
            .unique("row", keep="first")
        )
        whole = pl.col("text_whole")
        addressees = pl.col("text").str.extract(_ADDRESSEES, 0)
        edits = pairs.with_columns(
            text=addressees.str.strip_suffix(whole.str.extract(_ADDRESSEES, 0)) + whole,
            is_edit=True,
        )
        entries = texts.update(edits.select("row", *ENTRY.keys() - {"line", "tags"}), on="row")
        return {part["file"][0]: part for part in entries.partition_by("file")}


def _keyed(posts: pl.DataFrame) -> pl.DataFrame:
    """Adds what both versions share. The short one is escaped, and ends in dots and a link."""
    own = unescaped(pl.col("text")).str.strip_chars().str.replace(_ADDRESSEES, "")
    letters = own.str.replace_all(r"https?://\S+|\W", "")
    return posts.with_columns(letters=letters, opening=letters.str.head(_OPENING))
