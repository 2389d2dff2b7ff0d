"""The options that every command which reads a file shares."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tagtide.cli.option_groups import option_group

if TYPE_CHECKING:
    from tagtide.readers import ColumnNames


def _option(flag: str, text: str) -> Any:
    return typer.Option(flag, help=text, rich_help_panel="Reading files")


def _column(what: str) -> Any:
    return _option(f"--{what}-column", f"The column with each post's {what}.")


def _columns(
    text: Annotated[str | None, _column("text")] = None,
    time: Annotated[str | None, _column("time")] = None,
    id: Annotated[str | None, _column("id")] = None,
    tags: Annotated[str | None, _column("tags")] = None,
    lang: Annotated[
        str | None, _option("--lang-column", "The column with each post's language.")
    ] = None,
    author: Annotated[str | None, _column("author")] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None,
        _option("--date-order", "How to read a date such as 01/02/24."),
    ] = None,
    zone: Annotated[str, _option("--file-time-zone", "The zone of times that name none.")] = "UTC",
    encoding: Annotated[str, _option("--encoding", "Such as utf-16 or cp1252.")] = "utf-8",
    sheet: Annotated[
        str | None, _option("--sheet", "The sheet of a workbook. Default: the one with posts.")
    ] = None,
) -> "ColumnNames":
    from tagtide.readers import ColumnNames

    return ColumnNames(text, time, id, tags, lang, author, date_order, zone, encoding, sheet)


reads_files = option_group("columns", _columns)
