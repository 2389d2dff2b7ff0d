"""The `source` of a table's posts, which a copy or a longer version of the table shares."""

import hashlib
import re
from collections.abc import Iterable

import polars as pl

from tagtide.readers.unpacking import File

_OPENING_ROWS = 3
_DETAIL_DIGITS = 6


class TableSources:
    """Names a table `NAME-MARK`. The mark comes from its first rows' words, then their details."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._by_mark = {source.rpartition("-")[2]: source for source in known}

    def source_for(self, file: File, rows: pl.DataFrame) -> str:
        opening = rows.head(_OPENING_ROWS)
        wording = pl.coalesce("text", pl.col("tags").list.join(" "))
        details = ("id", "text", "tags", pl.col("created_at").dt.epoch())
        mark = _digest(opening.select(wording), 4)
        mark += _digest(opening.select(details), _DETAIL_DIGITS)
        stem = re.sub(r"[^\w.-]+", "_", file.unpacked_name.stem)[:60]
        source = self.settled(file, self._by_mark.get(mark, f"{stem}-{mark}"), opening)
        self._by_mark[mark] = source
        return source

    def settled(self, file: File, source: str, opening: pl.DataFrame) -> str:
        """Where an import can say that the table is one that it knows under another mark."""
        return source


def may_be_one_table(source: str, other: str) -> bool:
    """Whether they have one name and open with the same words, whatever the ids and times."""
    return source[:-_DETAIL_DIGITS] == other[:-_DETAIL_DIGITS]


def _digest(rows: pl.DataFrame, digits: int) -> str:
    return hashlib.sha256(repr(rows.rows()).encode()).hexdigest()[:digits]
