"""Files in, posts out: all at once, or a batch at a time."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tagtide.errors import TagtideError
from tagtide.posts import POST, as_posts
from tagtide.readers.blocks import not_utf8, read_blocks
from tagtide.readers.columns import NoPosts, Wanted
from tagtide.readers.entries import KEPT
from tagtide.readers.json_records import is_json
from tagtide.readers.long_posts import LongPosts
from tagtide.readers.notices import gaps_from, surviving
from tagtide.readers.options import ColumnNames, Need
from tagtide.readers.platforms.x_v1 import ACCOUNT_ARCHIVE
from tagtide.readers.repeats import each_once, has_repeats, with_distinct_ids
from tagtide.readers.report import NOTICES, Report
from tagtide.readers.sheets import read_parquet, read_workbook
from tagtide.readers.table_sources import TableSources
from tagtide.readers.tables import Table
from tagtide.readers.unpacking import File, find_files, is_cut_off, unpack

_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx")

Paths = str | Path | Iterable[str | Path]


class Reading(NamedTuple):
    posts: pl.DataFrame
    report: Report
    gaps: pl.DataFrame


class Batch(NamedTuple):
    """`posts` has `is_edit` too. Repeats and notices are yet to be applied."""

    posts: pl.DataFrame
    notices: pl.DataFrame

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        return cls(
            *(pl.concat(part, how="vertical_relaxed") for part in zip(*batches, strict=True))
        )


def read_posts(
    paths: Paths,
    *,
    columns: ColumnNames | None = None,
    need: Sequence[Need] = ("text or tags",),
    keep: Sequence[str] = (),
) -> Reading:
    """Read files, folders and globs into one frame, in order, with each post once.

    The frame has the columns of `POST`, then those named in `keep`, found in any letter case.
    Rows that lack what the job `need`s are skipped, and the report says which.
    """
    return read_whole(Reader(paths, columns=columns, need=need, keep=keep))


def read_whole(reader: "Reader") -> Reading:
    rows, notices = Batch.joined(list(reader.batches()))
    distinct = each_once(with_distinct_ids(rows, rows.clear())) if has_repeats(rows) else rows
    posts = surviving(distinct, notices)
    reader.report.kept = posts.height
    reader.report.repeated = rows.height - distinct.height
    reader.report.deleted = distinct.height - posts.height
    kept = (pl.col(KEPT + name).alias(name) for name in reader.keep if name not in POST)
    return Reading(posts.select(*POST, *kept), reader.report, gaps_from(notices))


class Reader:
    """Reads files of any size in bounded memory. `report` counts the rows read and skipped."""

    def __init__(
        self,
        paths: Paths,
        *,
        columns: ColumnNames | None = None,
        need: Sequence[Need],
        keep: Sequence[str] = (),
        sources: TableSources | None = None,
    ) -> None:
        self.report = Report()
        self._given = [paths] if isinstance(paths, str | Path) else list(paths)
        self._files = find_files(self._given)
        self._wanted = Wanted(columns or ColumnNames(), tuple(need), keep, self.report.note)
        self.keep = list(dict.fromkeys(keep))
        self._sources = sources or TableSources()
        self._long_posts = LongPosts()
        self.size = sum(path.stat().st_size for path in self._files)

    def batches(self, advance: Callable[[float], None] = lambda _: None) -> Iterator[Batch]:
        """At least one batch, or an error. `advance` is told of the bytes read, out of `size`."""
        is_found = False
        for path, is_named in self._files.items():
            with path.open("rb") as stream:
                done = 0
                for file in unpack(str(path), stream, is_named):
                    for batch in self._batches_of(file):
                        is_found = True
                        yield batch
                        if not stream.closed and stream.seekable():
                            advance(-done + (done := max(done, stream.tell())))
                advance(path.stat().st_size - done)
        for name, edits in self._long_posts.edits().items():
            if (batch := self._sorted_out(name, edits)).posts.height:
                self.report.note(f"{name} completed {batch.posts.height:,} of the posts.")
                yield batch
        if not is_found:
            given = ", ".join(map(str, self._given))
            details = str(self.report) if self.report.read else "\n".join(self.report.notes[:10])
            raise TagtideError(f"There are no posts in {given}.\n{details}".strip())

    def _batches_of(self, file: File) -> Iterator[Batch]:
        try:
            form, batches = self._entries(file)
            is_counted = False
            for entries in batches:
                self.report.files[form] += not is_counted
                is_counted = True
                if form == ACCOUNT_ARCHIVE.name:
                    entries = self._long_posts.without_texts(file.name, entries)
                batch = self._sorted_out(file.name, entries)
                if batch.posts.height or batch.notices.height:
                    yield batch
        except NoPosts as refusal:
            is_table = file.unpacked_name.suffix.lower() in _TABLE_SUFFIXES
            if file.is_named and (is_table or len(self._files) == 1):
                raise
            self.report.note(f"Passed over: {refusal}")
        if is_cut_off(file):
            self.report.note(f"{file.name} breaks off before its end. It was read up to the cut.")

    def _entries(self, file: File) -> tuple[str, Iterator[pl.DataFrame]]:
        """The format's name, and its entries. Each reader's libraries load only when it is used."""
        table = Table(file, self._wanted, self._sources, self.report)
        if file.kind == "parquet":
            return "Parquet", table.entries(read_parquet(file, self._wanted))
        if file.kind == "workbook":
            return "workbook", table.entries(read_workbook(file, self._wanted))
        blocks = read_blocks(file, self._wanted.columns.encoding)
        head = next(blocks)
        if not head or head.isspace():
            self.report.note(f"{file.name} is empty.")
            return "empty", iter(())
        if b"\0" in head[:16] or head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise not_utf8(file.name, 1, b"")
        if not is_json(head):
            from tagtide.readers.delimited import read_delimited

            rows = read_delimited(file, chain([head], blocks), self._wanted)
            return "delimited text", table.entries(rows)
        from tagtide.readers.json_files import read_json

        form, rows = read_json(file.name, chain([head], blocks), self._wanted)
        if form is None:
            return "JSON table", table.entries(rows)
        return form, rows

    def _sorted_out(self, name: str, entries: pl.DataFrame) -> Batch:
        kind, time = pl.col("kind"), pl.col("created_at")
        if "created_at" in self._wanted.need:
            is_timeless = (kind == "post") & time.is_null()
            entries = entries.with_columns(
                kind=pl.when(is_timeless).then(pl.lit("no time")).otherwise(kind)
            )
        self.report.count(name, entries)
        # Older limit notices have no time, so they take that of the posts around them.
        notices = entries.select(
            "kind", "source", "id", "author", time.forward_fill().backward_fill()
        ).filter(kind.is_in(NOTICES))
        posts = entries.filter(kind == "post").select(
            *POST, pl.col("is_edit").fill_null(False), f"^{KEPT}.*$"
        )
        return Batch(as_posts(posts), notices)
