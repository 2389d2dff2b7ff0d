"""What a caller can say about a file, and what a job needs from it."""

from dataclasses import dataclass
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]
# With "created_at if given", a post may lack a time, but a time that it has must be readable.
Need = Literal["text", "text or tags", "created_at", "created_at if given"]


@dataclass(frozen=True)
class ColumnNames:
    """A table's columns where their names are unusual, and how to read what is in them."""

    text: str | None = None
    created_at: str | None = None
    id: str | None = None
    tags: str | None = None
    lang: str | None = None
    author: str | None = None
    date_order: DateOrder | None = None
    time_zone: str = "UTC"
    encoding: str = "utf-8"
    sheet: str | None = None
