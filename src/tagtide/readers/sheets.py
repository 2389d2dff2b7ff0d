"""Parquet files and workbooks, whose columns can be picked without reading text."""

import io
from collections.abc import Iterator

import polars as pl

from tagtide.errors import TagtideError
from tagtide.readers.columns import TITLE_ROWS, NoPosts, Wanted, by_role
from tagtide.readers.unpacking import File

_BATCH_ROWS = 250_000


def read_parquet(file: File, wanted: Wanted) -> Iterator[pl.DataFrame]:
    """Batches of `line`, the row's number, and a column for each role."""
    is_on_disk = isinstance(getattr(file.stream, "raw", None), io.FileIO) and file.stream.seekable()
    try:
        table = pl.scan_parquet(file.name if is_on_disk else file.stream.read(), glob=False)
        names = table.collect_schema().names()
        roles = wanted.checked_in(names, file.name)
        rows = table.select(**{role: pl.nth(place) for role, place in roles.items()})
        count = table.select(pl.len()).collect().item()
        size = file.stream.seek(0, io.SEEK_END) if is_on_disk else 0
        for start in range(0, count, _BATCH_ROWS):
            batch = rows.slice(start, _BATCH_ROWS).collect()
            if is_on_disk:
                # Progress is read from the position in the file.
                file.stream.seek(size * (start + batch.height) // count)
            yield batch.with_columns(line=pl.int_range(pl.len()) + start + 1)
    except pl.exceptions.PolarsError as error:
        raise TagtideError(
            f"{file.name} is a damaged or unfinished Parquet file ({error}). Write it again."
        ) from None


def read_workbook(file: File, wanted: Wanted) -> Iterator[pl.DataFrame]:
    """The sheet most like a table of posts, and any with its header. `line` is the row."""
    import fastexcel

    try:
        book = fastexcel.read_excel(file.stream.read())
        sheet = wanted.columns.sheet
        if sheet is not None and sheet not in book.sheet_names:
            raise NoPosts(
                f"{file.name} has no sheet {sheet!r}. It has: {', '.join(book.sheet_names)}."
            )
        sheets = []
        for name in book.sheet_names if sheet is None else [sheet]:
            cells = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            top = [[(cell or "").strip() for cell in row] for row in cells.head(TITLE_ROWS).rows()]
            if top:
                header = wanted.header_among(top)
                sheets.append((top[header], header + 1, cells))
        best = max((names for names, *_ in sheets), key=wanted.likeness_to_header, default=[])
        roles = wanted.checked_in(best, file.name)
        for names, start, cells in sheets:
            if names == best:
                rows = by_role(cells, roles, pl.int_range(pl.len()) + 1).slice(start)
                yield rows.filter(is_blank=False).drop("is_blank")
    except fastexcel.FastExcelError as error:
        raise TagtideError(
            f"{file.name} cannot be read as a workbook ({error}). Save it again as xlsx or CSV."
        ) from None
