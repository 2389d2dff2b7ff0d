"""The `source` of a table's posts, which a copy or a longer version of the table shares."""

import hashlib
import re
from collections.abc import Iterable

import polars as pl

from tagtide.posts import DETAIL_DIGITS, WORD_DIGITS
from tagtide.readers.unpacking import File

_OPENING_ROWS = 3


class TableSources:
    """Names a table `NAME-MARK`, unless one of the `known` sources has that mark."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._by_mark = {source.rpartition("-")[2]: source for source in known}

    def source_for(self, file: File, rows: pl.DataFrame) -> str:
        opening = rows.head(_OPENING_ROWS)
        wording = pl.coalesce("text", pl.col("tags").list.join(" "))
        details = ("id", "text", "tags", pl.col("created_at").dt.epoch())
        mark = _digest(opening.select(wording), WORD_DIGITS)
        mark += _digest(opening.select(details), DETAIL_DIGITS)
        stem = re.sub(r"[^\w.-]+", "_", file.unpacked_name.stem)[:60]
        return self._by_mark.setdefault(mark, f"{stem}-{mark}")


def may_be_one_table(source: str, other: str) -> bool:
    """Whether they have one name and open with the same words, whatever the ids and times."""
    return source[:-DETAIL_DIGITS] == other[:-DETAIL_DIGITS]


def _digest(rows: pl.DataFrame, digits: int) -> str:
    return hashlib.sha256(repr(rows.rows()).encode()).hexdigest()[:digits]
