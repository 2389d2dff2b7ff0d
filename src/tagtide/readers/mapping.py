"""Turning JSON strings into entries. DuckDB picks out the fields, and Polars arranges them."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

import duckdb
import polars as pl

from tagtide.readers.entries import ENTRY, as_entries, stored_tags

TEXT = "VARCHAR"
NUMBER = "BIGINT"
Shape = Mapping[str, Any]
"""The fields wanted from a JSON object, nested as they are in it. Others are ignored."""

_ESCAPES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&nbsp;": " "}
# Pairs, and escaped backslashes, are matched first so that they stay.
_HALF_AN_EMOJI = r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f].."


class Format(NamedTuple):
    """`arrange` gives `line`, `kind` and what it knows of `ENTRY`; a null kind is not its own."""

    name: str
    source: str
    recognises: Callable[[dict[str, Any]], bool]
    shape: Shape
    arrange: Callable[[pl.LazyFrame], pl.LazyFrame]


def map_lines(lines: pl.DataFrame, formats: Iterable[Format]) -> pl.DataFrame:
    """The entries of `line` and `json` rows, in order, each by the first format that knows it."""
    parts = []
    for form in formats:
        if lines.is_empty():
            break
        decoded = decode(lines, form.shape)
        well_formed = pl.col("fields").is_not_null()
        known = (
            form.arrange(decoded.lazy().filter(well_formed).unnest("fields"))
            .filter(pl.col("kind").is_not_null())
            .with_columns(stored_tags(pl.col("tags")), source=pl.lit(form.source))
            .collect(engine="in-memory")
        )
        malformed = decoded.filter(~well_formed).select("line", kind=pl.lit("malformed"))
        parts += [known, malformed]
        lines = lines.filter(
            ~pl.col("line").is_in(pl.concat([known["line"], malformed["line"]]).implode())
        )
    parts.append(lines.select("line", kind=pl.lit("other")))
    no_id = pl.col("kind").is_in(["post", "delete"]) & pl.col("id").is_null()
    return (
        pl.concat([pl.DataFrame(schema=ENTRY), *(as_entries(p) for p in parts if p.height)])
        .sort("line", maintain_order=True)
        .with_columns(
            pl.col("is_edit").fill_null(False),
            kind=pl.when(no_id).then(pl.lit("malformed")).otherwise("kind"),
        )
    )


def decode(lines: pl.DataFrame, shape: Shape) -> pl.DataFrame:
    """Each `line` with its `fields`, which are null where the JSON is broken."""
    fields = _transform(lines["json"], shape)
    if fields.has_nulls():
        # Text that was cut to length can end in half a surrogate pair, which the parser refuses.
        broken = fields.is_null()
        mended = lines.select(pl.when(broken).then("json").str.replace_all(_HALF_AN_EMOJI, "${1}"))
        fields = _transform(mended["json"], shape).zip_with(broken, fields)
    return lines.select("line", fields=fields)


def _transform(texts: pl.Series, shape: Shape) -> pl.Series:
    with _database().cursor() as cursor:
        cursor.register(
            "lines", texts.to_frame("json").to_arrow(compat_level=pl.CompatLevel.newest())
        )
        query = "select try(json_transform(json, $shape)) from lines"
        return pl.DataFrame(cursor.sql(query, params={"shape": json.dumps(shape)}).pl()).to_series()


@cache
def _database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"autoinstall_known_extensions": False})


def at(path: str, start: pl.Expr | None = None) -> pl.Expr:
    """The field at a dotted path, from the top of the record or from `start`."""
    for name in path.split("."):
        start = pl.col(name) if start is None else start.struct.field(name)
    assert start is not None
    return start


def each(items: pl.Expr, path: str) -> pl.Expr:
    """One field of every object in a list."""
    return items.list.eval(at(path, pl.element()))


def kind_of(**conditions: pl.Expr) -> pl.Expr:
    """The first kind whose condition holds, else null."""
    return pl.coalesce(pl.when(holds).then(pl.lit(kind)) for kind, holds in conditions.items())


def unescaped(text: pl.Expr) -> pl.Expr:
    """Undo a platform's escaping once, which leaves what the author typed."""
    return text.str.replace_many(_ESCAPES)
