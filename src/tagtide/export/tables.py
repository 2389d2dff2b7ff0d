"""Tables as CSV, xlsx, JSON Lines and Parquet, in which a post's text is only ever text."""

from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from tagtide.errors import TagtideError

TABLE_FORMATS = ("csv", "xlsx", "jsonl", "parquet")
SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767
_ISO = "%Y-%m-%dT%H:%M:%S%.fZ"
# A leading apostrophe is guarded too, so that a reader can always take one off.
_FORMULA = r"^(?:['\t\r]|\s*[=+@＝＋＠－-])"
_ALTERED_NUMBER = r"^(?:\d{12,}|0\d+|\d[\d.,]*[eE][+-]?\d+)$"


def write_table(table: pl.LazyFrame, path: Path, form: str) -> None:
    """All but xlsx are written a batch at a time."""
    if form == "parquet":
        table.sink_parquet(path)
    elif form == "jsonl":
        table.with_columns(cs.datetime().dt.strftime(_ISO)).sink_ndjson(path)
    elif form == "csv":
        guarded = _marked_as_text(_flat(table), f"{_FORMULA}|{_ALTERED_NUMBER}")
        # Without the byte-order mark, Excel would not take the file for UTF-8.
        guarded.sink_csv(path, include_bom=True, datetime_format=_ISO)
    else:
        _write_workbook(_flat(table), path)


def without_formulas(table: pl.LazyFrame) -> pl.LazyFrame:
    return _marked_as_text(table, _FORMULA)


def _marked_as_text(table: pl.LazyFrame, at_risk: str) -> pl.LazyFrame:
    text = cs.string()
    marked = pl.when(text.str.contains(at_risk)).then("'" + text).otherwise(text)
    return table.with_columns(marked.name.keep())


def _flat(table: pl.LazyFrame) -> pl.LazyFrame:
    return table.with_columns(cs.list().list.join(", ").replace("", None))


def _write_workbook(table: pl.LazyFrame, path: Path) -> None:
    import xlsxwriter

    longest = pl.max_horizontal(cs.string().str.len_chars().max(), 0)
    count, characters = table.select(rows=pl.len(), longest=longest).collect().row(0)
    if count > SHEET_ROWS or characters > _CELL_CHARACTERS:
        raise TagtideError(
            f"A sheet holds {SHEET_ROWS:,} rows and {_CELL_CHARACTERS:,} characters a cell, and "
            f"this needs {count:,} and {characters:,}. Choose fewer days, or export CSV."
        )
    rows = table.with_columns(cs.datetime().dt.replace_time_zone(None)).collect()
    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(path, options | {"use_zip64": True}) as book:
        sheet, as_text = book.add_worksheet("posts"), book.add_format({"num_format": "@"})

        def write_text(sheet: Any, row: int, column: int, text: str, _: Any = None) -> Any:
            # The library would take a text in <r> tags for markup of its own.
            plain = text + " " if text.endswith("</r>") else text
            return sheet.write_string(row, column, plain, as_text)

        sheet.add_write_handler(str, write_text)
        for place, name in enumerate(rows.columns):
            sheet.set_column(place, place, 80 if name == "text" else 20)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, count, rows.width - 1)
        sheet.write_row(0, 0, rows.columns)
        for number, row in enumerate(rows.iter_rows(), 1):
            sheet.write_row(number, 0, row)
