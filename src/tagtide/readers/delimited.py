"""CSV, TSV and their kin.

A parser alone lets one stray quote swallow the rows after it. So text whose quotes or widths are
irregular is first split into sound records and bad lines, and each bad line costs only itself.
"""

import codecs
import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import csv as arrow_csv

from tagtide.readers.blocks import not_utf8, opening, whole_lines
from tagtide.readers.columns import TITLE_ROWS, NoPosts, Wanted, by_role
from tagtide.readers.unpacking import File

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"
_MOST_COLUMNS = 1000
_LONGEST_ROW = 2**20
_QUOTED = r'"(?:[^"]|"")*"'


def read_delimited(file: File, blocks: Iterator[bytes], wanted: Wanted) -> Iterator[pl.DataFrame]:
    """Batches of `line`, `kind` (null unless the row is bad) and a column for each role."""
    pieces = whole_lines(blocks, file.name)
    head = next(pieces)
    separator, header_lines, names = _header(opening(head), wanted)
    # Examples are often just a list, with one post a line.
    is_list = file.is_named and file.unpacked_name.suffix == ".txt" and wanted.need == ("text",)
    if is_list and not wanted.found_in(names):
        separator, header_lines, names = _NO_SEPARATOR, 0, ["text"]
    if len(names) > _MOST_COLUMNS:
        raise NoPosts(f"{file.name} has over {_MOST_COLUMNS:,} columns. Save it with fewer.")
    roles = wanted.checked_in(names, file.name)
    grammar = _Grammar(separator, len(names))
    body = b"".join(head.split(b"\n", header_lines)[header_lines:])
    line, rest = header_lines + 1, b""
    for piece in chain([body], pieces, [None]):
        try:
            cells, count, faults, rest = grammar.parse(rest + (piece or b""), is_last=piece is None)
        except UnicodeDecodeError as error:
            raise not_utf8(file.name, line, error.object) from None
        if cells.is_empty():
            continue
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        length = pl.repeat(1, pl.len()) if count == cells.height else breaks + 1
        rows = by_role(cells, roles, length.cum_sum() - length + line)
        at_line = {line + offset: fault for offset, fault in faults.items()}
        kind = pl.col("line").replace_strict(at_line, default=None, return_dtype=pl.String)
        # Files that were joined end to end repeat their header.
        is_header = pl.all_horizontal(
            pl.nth(n).is_in([name, "\ufeff" + name]) for n, name in enumerate(names)
        )
        is_post = ~cells.select(is_header & (header_lines > 0)).to_series() & ~rows["is_blank"]
        yield rows.with_columns(kind=kind).filter(is_post | kind.is_not_null()).drop("is_blank")
        line += count


def _header(head: str, wanted: Wanted) -> tuple[str, int, list[str]]:
    """The separator, the lines up to the header's end, and the names in it."""
    lines = head.split("\n")
    readings = []
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator)
        ends, rows = [], []
        for row in islice(reader, TITLE_ROWS):
            ends.append(reader.line_num)
            rows.append([cell.strip().strip('"') for cell in row])
        # A lone column's posts may be full of commas, and so look wider than its header.
        place = max(
            (wanted.header_among(rows), 0), key=lambda n: wanted.likeness_to_header(rows[n])
        )
        names = rows[place]
        same_width = sum(len(row) == len(names) for row in rows[place:]) * (len(names) > 1)
        rank = (wanted.likeness_to_header(names) * (1 + (same_width > 1)), same_width)
        readings.append((rank, separator, ends[place], names))
    _, separator, end, names = max(readings, key=lambda reading: reading[0])
    return separator if len(names) > 1 else _NO_SEPARATOR, end, names


def _start_of_cut_record(records: list[str], bad: set[int]) -> int:
    """The last line, or an earlier one whose open quote it continues."""
    for place in reversed(range(len(records))):
        if place not in bad and records[place] != "\n":
            break
        if records[place].count('"') % 2:
            return place
    return len(records) - 1


class _Parsed(NamedTuple):
    cells: pl.DataFrame
    lines: int
    faults: dict[int, str]
    """What was wrong with each line that was emptied, counting from 0."""
    rest: bytes
    """The start of a record that awaits more text."""


class _Grammar:
    """The records of a table with one separator and a number of columns."""

    def __init__(self, separator: str, width: int) -> None:
        self._separator, self._width = separator, width
        mark = f"\\x{ord(separator):02x}"
        field = rf'(?:{_QUOTED}|[^"{mark}\n][^{mark}\n]*|)'
        fields = rf"(?:{field}{mark}){{{width - 1}}}{field}"
        self._record = rf"^(?:{fields})?\n$"
        self._record_or_line = rf"{fields}{mark}*\n|[^\n]*\n"
        self._loose_field = re.compile(rf" *({_QUOTED}) *(?:{mark}|$)|([^{mark}]*)(?:{mark}|$)")

    def parse(self, text: bytes, is_last: bool) -> _Parsed:
        end = self._end_of_plain_records(text)
        if end and (end == len(text) or (len(text) - end < _LONGEST_ROW and not is_last)):
            with suppress(pa.ArrowInvalid):
                return _Parsed(self._cells(text[:end]), text.count(b"\n", 0, end), {}, text[end:])
        sound, faults, rest = self._mended_records(text, is_last)
        return _Parsed(self._cells(sound), sound.count(b"\n"), faults, rest)

    def _end_of_plain_records(self, text: bytes) -> int:
        """Where the last record ends, if every quote opens or closes a field; else 0."""
        data = np.frombuffer(text, np.uint8, text.rfind(b"\n") + 1)
        quotes = np.flatnonzero(data == ord('"'))
        opens, closes = quotes[::2], quotes[1::2]
        beside = np.concatenate([data[opens - 1], data[closes + 1]])
        if not np.isin(beside, list(f'{self._separator}\n"'.encode())).all():
            return 0
        end = len(data)
        while end and (before := int(np.searchsorted(quotes, end))) % 2:
            end = text.rfind(b"\n", 0, quotes[before - 1]) + 1
        return end

    def _mended_records(self, text: bytes, is_last: bool) -> tuple[bytes, dict[int, str], bytes]:
        is_unfinished = is_last and text[-1:] not in b"\n"
        if is_unfinished:
            text = codecs.getincrementaldecoder("utf-8")().decode(text).encode() + b"\n"
        elif not is_last and len(text) < _LONGEST_ROW:
            return b"", {}, text
        # A quoted field that is still open near the end may close in the next piece.
        records = self._split(text).filter(is_last | (pl.col("end") <= len(text) - _LONGEST_ROW))
        texts, faults = records["record"].to_list(), {}
        bad = records.filter(is_sound=False)["place", "offset"].rows()
        if is_unfinished and bad and bad[-1][0] == len(texts) - 1:
            start = _start_of_cut_record(texts, {place for place, _ in bad})
            texts[start:] = "\n" * (len(texts) - start)
            faults[records["offset"][start]] = "cut off"
        for place, offset in bad:
            if texts[place] != "\n":
                texts[place] = self._mended(texts[place][:-1])
                faults |= {offset: "ragged"} if texts[place] == "\n" else {}
        return "".join(texts).encode(), faults, text[records["end"][-1] if texts else 0 :]

    def _split(self, text: bytes) -> pl.DataFrame:
        """Each sound record, and each line between them."""
        record = pl.col("record")
        breaks = record.str.count_matches("\n", literal=True)
        lines = text[: text.rfind(b"\n") + 1].decode()
        found = pl.Series("record", [lines]).str.extract_all(self._record_or_line)
        return (
            found.explode()
            .to_frame()
            .with_row_index("place")
            .with_columns(
                offset=breaks.cum_sum() - breaks,
                end=record.str.len_bytes().cum_sum(),
                is_sound=record.str.contains(self._record),
            )
        )

    def _mended(self, line: str) -> str:
        """A line whose odd quotes are read as plain characters, if it then has the right width."""
        cells = [
            quoted or '"' + plain.replace('"', '""') + '"'
            for quoted, plain in self._loose_field.findall(line)
        ]
        width = len(cells) - (not line.endswith(self._separator))
        if all(cell.strip('" ') == "" for cell in cells):
            return self._separator * (self._width - 1) + " \n"
        if width < self._width or any(cell != '""' for cell in cells[self._width :]):
            return "\n"
        return self._separator.join(cells[: self._width]) + "\n"

    def _cells(self, data: bytes) -> pl.DataFrame:
        if not data:
            return pl.DataFrame()
        names = [f"cell {place}" for place in range(self._width)]
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=self._separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        return pl.DataFrame(table)
