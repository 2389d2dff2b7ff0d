"""CSV, TSV and their kin.

A parser alone lets one stray quote swallow the rows after it. So a pattern first checks that the
records are whole, and each line that is not costs only itself.
"""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

import polars as pl
import pyarrow as pa
from pyarrow import csv as arrow_csv

from tagtide.readers.blocks import UNDECODABLE, whole_lines, wrong_encoding
from tagtide.readers.columns import TITLE_ROWS, NoPosts, Wanted
from tagtide.readers.unpacking import File

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"
_MOST_COLUMNS = 1000
_LONGEST_ROW = 2**20
_QUOTED = r'"(?:[^"]|"")*"'


def read_delimited(file: File, blocks: Iterator[str], wanted: Wanted) -> Iterator[pl.DataFrame]:
    """Batches of `line`, `kind` (null unless the row is bad) and a column for each role."""
    pieces = whole_lines(blocks, file.name)
    head = next(pieces, "")
    _check_encoding(head, 1, file, wanted)
    separator, header_lines, names = _header(head, wanted)
    # Examples are often just a list, with one post a line.
    is_list = file.is_named and file.unpacked_name.suffix == ".txt" and wanted.need == ("text",)
    if is_list and not wanted.found_in(names):
        separator, header_lines, names = _NO_SEPARATOR, 0, ["text"]
    if len(names) > _MOST_COLUMNS:
        raise NoPosts(f"{file.name} has over {_MOST_COLUMNS:,} columns. Save it with fewer.")
    roles = wanted.checked_in(names, file.name)
    grammar = _Grammar(separator, len(names))
    body = "".join(head.split("\n", header_lines)[header_lines:])
    line, rest = header_lines + 1, ""
    for piece in chain([body], pieces, [None]):
        text, faults, rest = grammar.whole_records(rest + (piece or ""), is_last=piece is None)
        if not text:
            continue
        _check_encoding(text, line, file, wanted)
        cells = grammar.cells(text)
        count = text.count("\n")
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        length = pl.repeat(1, pl.len()) if count == cells.height else breaks + 1
        rows = cells.select(
            **{role: pl.nth(place) for role, place in roles.items()},
            line=(length.cum_sum() - length).cast(pl.Int64) + line,
        )
        at_line = {line + offset: fault for offset, fault in faults.items()}
        kind = pl.col("line").replace_strict(at_line, default=None, return_dtype=pl.String)
        # Files that were joined end to end repeat their header.
        is_header = pl.all_horizontal(pl.col(r) == names[place] for r, place in roles.items())
        yield rows.with_columns(kind=kind).filter(~is_header | (header_lines == 0))
        line += count


def _check_encoding(text: str, line: int, file: File, wanted: Wanted) -> None:
    if (place := text.find(UNDECODABLE)) >= 0:
        raise wrong_encoding(file.name, line + text.count("\n", 0, place), wanted.columns.encoding)


def _header(head: str, wanted: Wanted) -> tuple[str, int, list[str]]:
    """The separator, the lines up to the header's end, and the names in it."""
    lines = head[: csv.field_size_limit()].split("\n")
    readings = []
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator)
        ends, rows = [], []
        for row in islice(reader, TITLE_ROWS):
            ends.append(reader.line_num)
            rows.append([cell.strip().strip('"') for cell in row])
        place = wanted.header_among(rows)
        # A lone column's posts may be full of commas.
        if any(rows[0]) and wanted.likeness_to_header(rows[0]) > wanted.likeness_to_header(
            rows[place]
        ):
            place = 0
        names = rows[place]
        same_width = sum(len(row) == len(names) for row in rows[place:]) * (len(names) > 1)
        rank = (wanted.likeness_to_header(names) * (1 + (same_width > 1)), same_width)
        readings.append((rank, separator, ends[place], names))
    _, separator, end, names = max(readings, key=lambda reading: reading[0])
    return separator if len(names) > 1 else _NO_SEPARATOR, end, names


class _Grammar:
    """The records of a table with one separator and a number of columns."""

    def __init__(self, separator: str, width: int) -> None:
        self._separator, self._width = separator, width
        mark = f"\\x{ord(separator):02x}"
        self._field = rf'(?:{_QUOTED}|[^"{mark}\n][^{mark}\n]*|)'
        self._record = rf"(?:{self._field}{mark}){{{width - 1}}}{self._field}\n|\n"
        self._loose_field = re.compile(rf" *({_QUOTED}) *(?:{mark}|$)|([^{mark}]*)(?:{mark}|$)")

    def whole_records(self, text: str, is_last: bool) -> tuple[str, dict[int, str], str]:
        """Sound records, the fault of each line that was emptied, and what awaits more text."""
        unfinished = is_last and not text.endswith("\n")
        text += "\n" if unfinished and text else ""
        sound = pl.Series([text]).str.extract(f"^(?:{self._record})*", 0).item()
        rest = text[len(sound) :]
        if not rest or (len(rest) < _LONGEST_ROW and not is_last):
            return sound, {}, rest
        pattern = rf"{self._record}|[^\n]*\n"
        record = pl.col("record")
        breaks = record.str.count_matches("\n", literal=True)
        records = (
            pl.Series("record", [rest]).str.extract_all(pattern).explode().to_frame()
            .with_columns(
                offset=breaks.cum_sum() - breaks + sound.count("\n"),
                end=record.str.len_chars().cum_sum(),
                is_sound=record.str.contains(f"^(?:{self._record})$"),
            )
            # A quoted field that is still open near the end may close in the next piece.
            .filter(is_last | (pl.col("end") <= len(rest) - _LONGEST_ROW))
        )  # fmt: skip
        texts, faults = records["record"].to_list(), {}
        for place, offset in (
            records.with_row_index().filter(is_sound=False)["index", "offset"].rows()
        ):
            is_cut = unfinished and place == len(texts) - 1
            texts[place] = "\n" if is_cut else self._mended(texts[place][:-1])
            if texts[place] == "\n":
                faults[offset] = "cut off" if is_cut else "ragged"
        done = "".join(texts)
        return sound + done, faults, rest[records["end"][-1] if texts else 0 :]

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

    def cells(self, text: str) -> pl.DataFrame:
        data = text.encode()
        names = [f"cell {place}" for place in range(self._width)]
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=self._separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        )
        return pl.DataFrame(table)
