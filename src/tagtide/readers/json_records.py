"""Splitting JSON text into records: one a line, or the items of an array of any size."""

import json
import re
from collections.abc import Iterator
from itertools import chain

import polars as pl

from tagtide.errors import TagtideError
from tagtide.readers.blocks import LONGEST_RECORD, too_long, whole_lines

_SCRIPT = r"window\.[\w.]+\s*="
_DOCUMENT = re.compile(
    rf'\s*(?:{_SCRIPT}|\[\s*(?:\{{|\]\s*$)|\{{[^\n]*(?<![}}\s])\s*?\n[ \t]*[ \t"]|\{{\s*\n)'
)
_OBJECT_LINE = re.compile(r'(?:[^\n]*\n)?\s*\{\s*"')
_BETWEEN_ITEMS = re.compile(rf"(?:[\s\[\],;]|{_SCRIPT})*")
_RECORDS = {"line": pl.Int64, "json": pl.String, "is_unfinished": pl.Boolean}


def is_json(head: str) -> bool:
    """The first line may be the tail of a record, in a file that was split by size."""
    return bool(_DOCUMENT.match(head) or _OBJECT_LINE.match(head))


def read_records(name: str, blocks: Iterator[str]) -> Iterator[pl.DataFrame]:
    """Batches of `line`, `json`, and whether the file ends inside that record."""
    head = next(blocks)
    split = _items if _DOCUMENT.match(head) else _lines
    return split(name, chain([head], blocks))


def _lines(name: str, blocks: Iterator[str]) -> Iterator[pl.DataFrame]:
    first = 1
    for text in whole_lines(blocks, name):
        lines = pl.read_lines(text.encode(), name="json")
        yield lines.select(
            line=pl.int_range(pl.len()) + first,
            json=pl.col("json").str.strip_chars(" \t,\ufeff\x1e"),
            is_unfinished=not text.endswith("\n"),
        ).filter(pl.col("json") != "")
        first += lines.height


def _items(name: str, blocks: Iterator[str]) -> Iterator[pl.DataFrame]:
    # Only the end of each item is wanted here, so nothing is built.
    decoder = json.JSONDecoder(object_pairs_hook=len, parse_int=len, strict=False)
    text, line = "", 1
    for block in chain(blocks, [""]):
        text, start, items = text + block, 0, []
        while True:
            between = _BETWEEN_ITEMS.match(text, start)
            assert between
            line += text.count("\n", start, between.end())
            if (start := between.end()) == len(text):
                break
            try:
                _, end = decoder.raw_decode(text, start)
            except json.JSONDecodeError as error:
                if "Unterminated" not in error.msg and len(text[error.pos :].strip()) > 12:
                    line += text.count("\n", start, error.pos)
                    raise TagtideError(
                        f"{name}, line {line}, is not valid JSON ({error.msg}, before "
                        f"{text[error.pos : error.pos + 30]!r}). Mend it there."
                    ) from None
                if not block:
                    items.append((line, text[start:], True))
                break
            except RecursionError:
                raise TagtideError(f"{name}, line {line}, is nested too deeply to read.") from None
            items.append((line, text[start:end], False))
            line += text.count("\n", start, end)
            start = end
        text = text[start:]
        if len(text) > LONGEST_RECORD:
            raise too_long(name)
        yield pl.DataFrame(items, _RECORDS, orient="row")
