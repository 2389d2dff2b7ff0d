"""The options that every command which reads a file shares."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer


def _option(name: str, flag: str, text: str, kind: Any = str, default: Any = None) -> Any:
    option = typer.Option(flag, help=text, rich_help_panel="Reading files")
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        f"file_{name}", inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


_OPTIONS = [
    _option("text", "--text-column", "The column with each post's text."),
    _option("created_at", "--time-column", "The column with each post's time."),
    _option("id", "--id-column", "The column with each post's id."),
    _option("tags", "--tags-column", "The column with each post's tags."),
    _option("lang", "--lang-column", "The column with each post's language."),
    _option("author", "--author-column", "The column with each post's author."),
    _option(
        "date_order",
        "--date-order",
        "How to read a date such as 01/02/24.",
        Literal["dmy", "mdy", "ymd"],
    ),
    _option("time_zone", "--file-time-zone", "The zone of times that name none.", default="UTC"),
    _option("encoding", "--encoding", "Such as utf-16 or cp1252.", default="utf-8"),
    _option("sheet", "--sheet", "The sheet of a workbook. Default: the one with posts."),
]


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Swap a command's keyword-only `columns` parameter for the options that fill it."""

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        from tagtide.readers import ColumnNames

        given = {o.name.removeprefix("file_"): arguments.pop(o.name) for o in _OPTIONS}
        command(**arguments, columns=ColumnNames(**given))

    signature = inspect.signature(command)
    parameters = [p for p in signature.parameters.values() if p.name != "columns"] + _OPTIONS
    with_options.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_options
