"""Splitting JSON text into records: one a line, or the items of an array of any size."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import chain

import polars as pl

from tagtide.errors import TagtideError
from tagtide.readers.blocks import LONGEST_RECORD, not_utf8, opening, too_long, whole_lines

# What may stand before JSON: a script's assignment, a comment, or a Markdown fence.
_PREAMBLE = r"window\.[\w.]+\s*=|(?://|```).*"
_ARRAY = r"\[\s*(?:\{|\]\s*$)"
_OBJECT_ON_MANY_LINES = r'\{(?:.*[^}\s])?[ \t]*\n[ \t"]'
_DOCUMENT = re.compile(rf"\s*(?:{_PREAMBLE})?\s*(?:{_ARRAY}|{_OBJECT_ON_MANY_LINES})")
_OBJECT_LINE = re.compile(r'(?:[^\n]*\n)?\s*\{\s*"')
_BETWEEN_ITEMS = re.compile(rf"(?:[\s\[\],;]|{_PREAMBLE})*+")
_RECORDS = {"line": pl.Int64, "json": pl.String, "is_unfinished": pl.Boolean}


def is_json(head: bytes) -> bool:
    """The first line may be the tail of a record, in a file that was split by size."""
    return bool(_DOCUMENT.match(opening(head)) or _OBJECT_LINE.match(opening(head)))


def read_records(name: str, blocks: Iterator[bytes]) -> Iterator[pl.DataFrame]:
    """Batches of `line`, `json`, and whether the file ends inside that record."""
    head = next(blocks)
    split = _items if _DOCUMENT.match(opening(head)) else _lines
    return split(name, chain([head], blocks))


def _lines(name: str, blocks: Iterator[bytes]) -> Iterator[pl.DataFrame]:
    first = 1
    for text in whole_lines(blocks, name):
        is_unfinished = not text.endswith(b"\n")
        try:
            # A file may break off inside a character, which is then left out.
            whole = codecs.utf_8_decode(text)[0].encode() if is_unfinished else text
            lines = pl.read_lines(whole, name="json")
        except (UnicodeDecodeError, pl.exceptions.ComputeError):
            raise not_utf8(name, first, text) from None
        yield lines.select(
            line=pl.int_range(pl.len()) + first,
            json=pl.col("json").str.strip_chars(" \t,\ufeff\x1e"),
            is_unfinished=is_unfinished,
        ).filter(pl.col("json") != "")
        first += lines.height


def _items(name: str, blocks: Iterator[bytes]) -> Iterator[pl.DataFrame]:
    # Only the end of each item is wanted here, so nothing is built.
    decoder = json.JSONDecoder(object_pairs_hook=len, parse_int=len, strict=False)
    characters = codecs.getincrementaldecoder("utf-8")()
    text, line = "", 1
    for block in chain(blocks, [b""]):
        try:
            text, start, items = text + characters.decode(block), 0, []
        except UnicodeDecodeError as error:
            raise not_utf8(name, line + text.count("\n"), error.object) from None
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
