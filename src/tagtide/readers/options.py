"""What a caller can say about a file, and what a job needs from it."""

import shlex
from dataclasses import dataclass
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]
# With "created_at if given", a post may lack a time, but a time that it has must be readable.
Need = Literal["text", "text or tags", "created_at", "created_at if given"]

COLUMN_OPTIONS = {
    "text": "--text-column",
    "created_at": "--time-column",
    "id": "--id-column",
    "tags": "--tags-column",
    "lang": "--lang-column",
    "author": "--author-column",
}
_OPTIONS = COLUMN_OPTIONS | {
    "date_order": "--date-order",
    "time_zone": "--file-time-zone",
    "encoding": "--encoding",
    "sheet": "--sheet",
}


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

    def given(self) -> dict[str, str]:
        """The fields that differ from their defaults."""
        usual = vars(ColumnNames())
        return {name: value for name, value in vars(self).items() if value != usual[name]}

    def as_options(self) -> str:
        return shlex.join(part for name, v in self.given().items() for part in (_OPTIONS[name], v))
