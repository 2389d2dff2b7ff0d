"""What the commands share: the workspace, and the three ways to print a listing."""

import csv
import json
import sys
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from math import isfinite
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tagtide.messages import printable

if TYPE_CHECKING:
    import polars as pl

    from tagtide.workspace import Workspace


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the listing.")]
RunOption = Annotated[
    str | None,
    typer.Option(
        "--run",
        help="`live`, a replay's name, or `latest` for the last replay. Default: live and "
        "imported posts if there are any, else the last replay.",
    ),
]


def listed(values: Sequence[str] | None) -> list[str]:
    """The items of an option that may be repeated, or given as A,B,C."""
    return [item.strip() for value in values or () for item in value.split(",") if item.strip()]


def workspace_of(context: typer.Context) -> "Workspace":
    from tagtide.workspace import Workspace

    return Workspace(context.find_root().obj)


def show(frame: "pl.DataFrame", output: Format = Format.table) -> None:
    """Print a listing to stdout."""
    show_rows(frame.columns, frame.iter_rows(), output)


def show_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], output: Format) -> None:
    if output is Format.json:
        objects = [dict(zip(columns, map(_jsonable, row), strict=True)) for row in rows]
        print(json.dumps(objects, ensure_ascii=False))
    elif output is Format.csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(_csv_cell, columns))
        writer.writerows(map(_csv_cell, row) for row in rows)
    elif columns:
        _print_table(columns, list(rows))


def _jsonable(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, float | Decimal):
        return float(value) if isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    return value if isinstance(value, str | int | None) else str(value)


def _csv_cell(value: Any) -> Any:
    plain = _jsonable(value)
    if isinstance(plain, list | dict):
        return json.dumps(plain, ensure_ascii=False)
    if not isinstance(value, str):
        return plain
    # A spreadsheet would run text that starts like a formula.
    text = "'" + value if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
    return printable(text) if sys.stdout.isatty() else text


def _table_cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_table_cell, value))
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}".removesuffix(":00")
    return "" if value is None else " ".join(printable(str(value)).split())


def _print_table(columns: Sequence[str], rows: list[Sequence[Any]]) -> None:
    """Aligned columns, one line a row. In a terminal, long text is cut to fit; in a pipe, never."""
    from shutil import get_terminal_size

    from rich.cells import cell_len, set_cell_size

    cells = [[_table_cell(value) for value in row] for row in (columns, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    numeric = [
        all(isinstance(row[place], int | float | Decimal | None) for row in rows)
        for place in range(len(columns))
    ]
    if sys.stdout.isatty():
        room = get_terminal_size().columns - 2 * (len(columns) - 1)
        cap = next(
            (cap for cap in range(room, 20, -1) if sum(min(w, cap) for w in widths) <= room), 20
        )
        widths = [min(width, cap) for width in widths]

    def fitted(text: str, width: int, right: bool) -> str:
        spare = width - cell_len(text)
        if spare < 0:
            return set_cell_size(text, width - 1) + "…"
        return " " * spare + text if right else text + " " * spare

    cells.insert(1, ["─" * width for width in widths])
    for line in cells:
        print("  ".join(map(fitted, line, widths, numeric)).rstrip())
