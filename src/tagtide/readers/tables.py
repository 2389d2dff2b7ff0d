"""A table's rows, with a column for each role, as entries."""

from collections.abc import Iterator

import polars as pl

from tagtide.errors import TagtideError
from tagtide.posts import POST, TIME
from tagtide.readers.columns import Wanted
from tagtide.readers.entries import KEPT, as_entries, language_code, stored_tags
from tagtide.readers.report import Report
from tagtide.readers.table_sources import TableSources
from tagtide.readers.times import TimeReader, UnclearDates
from tagtide.readers.unpacking import File

_IDS = ("id", "reply_to", "quote_of", "repost_of", "author")
_MISSING = ["", "NA", "N/A", "#N/A", "NaN", "nan", "NaT", "null", "NULL", "None", "\\N"]
_TAG_IN_OBJECT = r"""["'](?:text|tag|name)["']\s*:\s*"""


class Table:
    """Turns one file's batches into entries, and keeps what must carry from one to the next."""

    def __init__(self, file: File, wanted: Wanted, sources: TableSources, report: Report) -> None:
        self._file, self._wanted, self._sources, self._report = file, wanted, sources, report
        self._times = TimeReader(file.name, wanted.columns.date_order, wanted.columns.time_zone)
        self._source: str | None = None
        self._rows_seen = 0

    def entries(self, batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        try:
            yield from (self._entries(self._tidied(rows)) for rows in batches if rows.height)
        except pl.exceptions.PolarsError as error:
            raise TagtideError(
                f"{self._file.name} has a column whose type does not fit its name "
                f"({str(error).splitlines()[0]}). Name the right ones, such as with --text-column."
            ) from None

    def _entries(self, rows: pl.DataFrame) -> pl.DataFrame:
        number = (pl.int_range(pl.len()) + self._rows_seen + 1).cast(pl.String)
        self._rows_seen += rows.height
        rows = self._with_times(rows).with_columns(
            id=pl.col("id").fill_null("row-" + number) if "id" in rows.columns else number,
        )
        if "tags" in rows.columns:
            rows = rows.with_columns(tags=_tag_lists(rows["tags"]))
        if "retweeted_handle" in rows.columns and "repost_of" in rows.columns:
            rows = _from_twarc_csv(rows)
        rows = as_entries(rows.drop("clock", "retweeted_handle", strict=False))
        if rows["source"].has_nulls():
            self._source = self._source or self._sources.source_for(self._file, rows)
            rows = rows.with_columns(pl.col("source").fill_null(self._source))
        has_words = pl.col("text").is_not_null()
        if "text" not in self._wanted.need:
            has_words |= pl.col("tags").list.len().fill_null(0) > 0
        judged = pl.when(has_words).then(pl.lit("post")).otherwise(pl.lit("empty"))
        return rows.with_columns(pl.col("kind").fill_null(judged))

    def _tidied(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Cells as text, or null where they say nothing."""
        tidy = {}
        is_guarded = "source" in rows.columns and self._file.unpacked_name.suffix == ".csv"
        for role, dtype in rows.schema.items():
            cell = pl.col(role)
            if role in ("line", "kind") or (role.startswith(KEPT) and dtype != pl.String):
                continue
            if {"tags": dtype.is_nested(), "created_at": dtype.is_temporal()}.get(role):
                continue
            if dtype.is_nested():
                tidy[role] = pl.lit(None, pl.String)
                continue
            if role in _IDS and dtype.is_float():
                cell = cell.cast(pl.Int128, strict=False)
            tidy[role] = _tidy_text(role, cell.cast(pl.String), is_guarded)
            if role == "lang":
                spellings = rows.select(cell.unique()).with_columns(code=language_code(tidy[role]))
                tidy[role] = cell.replace_strict(*spellings, default=None)
        rows = rows.with_columns(**tidy)
        return rows if "kind" in rows.columns else rows.with_columns(kind=pl.lit(None, pl.String))

    def _with_times(self, rows: pl.DataFrame) -> pl.DataFrame:
        if "created_at" not in rows.columns:
            return rows
        if "clock" in rows.columns:
            day = pl.col("created_at").cast(pl.String).str.replace(r"[ T]00:00:00(?:\.0+)?$", "")
            clock = pl.col("clock").str.extract(r"\d{1,2}:\d\d.*", 0)
            joined = pl.when(~day.str.contains(":")).then(day + " " + clock)
            rows = rows.with_columns(created_at=joined.fill_null(day))
        needs_times = any(need.startswith("created_at") for need in self._wanted.need)
        try:
            times = self._times.read(rows["created_at"], rows["line"])
        except UnclearDates as unclear:
            if needs_times:
                raise
            self._report.note(f"Times were left out. {unclear}")
            return rows.with_columns(created_at=pl.lit(None, TIME))
        unread = rows["created_at"].is_not_null() & times.is_null()
        if needs_times and unread.any() and times.is_null().all() and self._source is None:
            line, value = rows.filter(unread).select("line", "created_at").row(0)
            raise TagtideError(
                f"{self._file.name}, line {line}, has the time {value!r}, and none of its times "
                "can be read. Write them like 2024-01-31 14:05, or name another --time-column."
            )
        fault = pl.when(unread & needs_times).then(pl.lit("unreadable time"))
        return rows.with_columns(pl.col("kind").fill_null(fault), created_at=times)


def _tidy_text(role: str, cell: pl.Expr, is_guarded: bool) -> pl.Expr:
    """`export` guards some of a CSV file's cells from spreadsheets with an apostrophe."""
    if is_guarded:
        cell = cell.str.strip_prefix("'")
    cell = cell.str.strip_chars()
    if role == "text" or role.startswith(KEPT):
        return pl.when(cell != "").then(cell)
    if role in _IDS:
        # How people guard long ids from a spreadsheet, and what a table of floats adds to them.
        cell = cell.str.strip_chars("'=\"").str.strip_suffix(".0")
    return pl.when(~cell.is_in(_MISSING)).then(cell)


def _tag_lists(cells: pl.Series) -> pl.Series:
    """Lists as they are, and text such as `#a #b`, `a, b`, `a|b` or `['a', 'b']` as lists."""
    cell = pl.col(cells.name)
    if isinstance(cells.dtype, pl.List) and isinstance(cells.dtype.inner, pl.Struct):
        tags = cell.list.eval(pl.element().struct.field("^(text|tag|name)$"))
    elif cells.dtype.is_nested():
        tags = cell.cast(pl.List(pl.String))
    else:
        escaped = cells.str.contains(r"^\[.*\\u").any()
        cell = _json_unescaped(cell) if escaped else cell
        in_objects = cell.str.extract_all(_TAG_IN_OBJECT + r"""["'][^"']*""").list.eval(
            pl.element().str.replace(_TAG_IN_OBJECT + ".", "")
        )
        # Where the column has punctuation between tags, a space is part of a tag.
        between = r"" if cells.str.contains(r"[,;|]").any() else r"\s"
        bare = cell.str.replace(r"^c\((.*)\)$", "$1")
        loose = bare.str.extract_all(rf'[^,;|#\[\]{{}}<>"{between}]+').list.eval(
            pl.element().str.strip_chars("' ")
        )
        tags = pl.when(cell.str.contains(_TAG_IN_OBJECT)).then(in_objects).otherwise(loose)
    return cells.to_frame().select(stored_tags(tags)).to_series()


def _json_unescaped(cell: pl.Expr) -> pl.Expr:
    """A JSON list with its `\\uXXXX` escapes written out."""
    return cell.str.json_path_match("$").fill_null(cell)


def _from_twarc_csv(rows: pl.DataFrame) -> pl.DataFrame:
    """twarc-csv escapes line breaks, and gives a retweet the bare text of its original."""
    from tagtide.readers.platforms.x import x_columns

    rows = rows.with_columns(pl.lit(None, POST[n]).alias(n) for n in POST if n not in rows.columns)
    text = pl.col("text").str.replace_all("\\n", "\n", literal=True)
    opening = pl.when(~text.str.starts_with("RT @")).then(
        "RT @" + pl.col("retweeted_handle") + ": "
    )
    return rows.with_columns(
        **x_columns(
            post_id=pl.col("id"),
            created_at=pl.col("created_at"),
            text=opening.fill_null("") + text,
            handle=pl.lit(None, pl.String),
        ),
        source=pl.lit("x"),
    )
