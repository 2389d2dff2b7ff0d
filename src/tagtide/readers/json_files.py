"""A JSON file: a platform's format if one knows it, else a table."""

import json
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

import polars as pl

from tagtide.readers.columns import NoPosts, Wanted
from tagtide.readers.entries import KEPT
from tagtide.readers.json_records import read_records
from tagtide.readers.mapping import TEXT, Format, decode, map_lines
from tagtide.readers.options import ColumnNames
from tagtide.readers.platforms import FORMATS

_SAMPLED_RECORDS = 300
_DEEPEST_COLUMN = 3
_BATCHES_AT_ONCE = 2

_Path = tuple[str, ...]


def read_json(
    name: str, blocks: Iterator[bytes], wanted: Wanted
) -> tuple[str | None, Iterator[pl.DataFrame]]:
    """The platform format's name and its entries, or None and a table's rows by role."""
    batches: Iterator[pl.DataFrame] = (b for b in read_records(name, blocks) if b.height)
    first = next(batches, None)
    if first is None:
        return None, iter(())
    samples = _samples(first)
    batches = chain([first], batches)
    for _ in range(_DEEPEST_COLUMN):
        if _formats(samples) or not (key := _envelope_key(samples, wanted)):
            break
        batches = map(partial(_opened, key=key), batches)
        samples = _samples(first := _opened(first, key))
    if not samples:
        raise NoPosts(f"{name}, line {first['line'][0]}, {_fault(first['json'][0])}.")
    paths = list(dict.fromkeys(path for sample in samples for path in _paths(sample)))
    names = [".".join(path) for path in paths]
    # Naming the text column makes a table of any file that has it.
    is_table = wanted.columns.text and "text" in wanted.found_in(names)
    formats = [] if is_table else _formats(samples)
    if formats:
        only_kept = Wanted(ColumnNames(), (), wanted.keep).checked_in(names, name)
        kept = {role: paths[place] for role, place in only_kept.items() if role.startswith(KEPT)}
        return formats[0].name, _overlapped(partial(_entries, formats=formats, kept=kept), batches)
    roles = {role: paths[place] for role, place in wanted.checked_in(names, name).items()}
    return None, (_rows(batch, roles) for batch in batches)


def _overlapped(
    work: Callable[[pl.DataFrame], pl.DataFrame], batches: Iterator[pl.DataFrame]
) -> Iterator[pl.DataFrame]:
    """Results in order. One batch keeps only one core busy, so a few are worked on at once."""
    with ThreadPoolExecutor(_BATCHES_AT_ONCE) as pool:
        begun: deque[Future[pl.DataFrame]] = deque()
        for batch in batches:
            begun.append(pool.submit(work, batch))
            if len(begun) > _BATCHES_AT_ONCE:
                yield begun.popleft().result()
        yield from (future.result() for future in begun)


def _samples(records: pl.DataFrame) -> list[dict[str, Any]]:
    """Some records from all over a batch, within a bounded number of bytes."""
    texts, samples, room = records["json"], [], 2**20
    step = max(1, len(texts) // _SAMPLED_RECORDS)
    for text in chain(texts.head(20), texts.gather_every(step, 20)):
        with suppress(ValueError, RecursionError):
            samples.append(json.loads(text))
        if (room := room - len(text)) < 0 and len(samples) > 5:
            break
    return [sample for sample in samples if isinstance(sample, dict)]


def _fault(text: str) -> str:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return f"is not valid JSON ({error.msg} at character {error.pos + 1}). Mend it there"
    except (ValueError, RecursionError):
        return "is JSON too deep or too large to read"
    return "holds no JSON object. Save each post as an object with named fields"


def _formats(samples: list[dict[str, Any]]) -> list[Format]:
    """The formats that know any sample, commonest first, then their platforms' other formats."""
    votes = [sum(map(form.recognises, samples)) for form in FORMATS]
    sources = {form.source for form, count in zip(FORMATS, votes, strict=True) if count}
    ranked = sorted(zip(votes, FORMATS, strict=True), key=lambda pair: -pair[0])
    return [form for _, form in ranked if form.source in sources]


def _envelope_key(samples: list[dict[str, Any]], wanted: Wanted) -> str | None:
    """Where the posts are in a response such as `{"posts": [...], "cursor": ...}`."""
    first = samples[0] if samples else {}
    if {"text", "tags"} & wanted.found_in(list(map(".".join, _paths(first)))).keys():
        return None
    sizes = {
        key: len(value)
        for key, value in first.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    return max(sizes, key=sizes.__getitem__, default=None)


def _opened(records: pl.DataFrame, key: str) -> pl.DataFrame:
    """The items inside each envelope. A broken envelope stays, to be counted."""
    items = decode(records, {key: [TEXT]})["fields"].struct.field(key)
    return records.with_columns(json=pl.coalesce(items, pl.concat_list("json"))).explode("json")


def _paths(record: dict[str, Any], above: _Path = ()) -> Iterator[_Path]:
    for key, value in record.items():
        if isinstance(value, dict) and len(above) + 1 < _DEEPEST_COLUMN:
            yield from _paths(value, (*above, key))
        elif key:
            yield (*above, key)


def _rows(records: pl.DataFrame, roles: dict[str, _Path]) -> pl.DataFrame:
    shape: dict[str, Any] = {}
    # A key that is null in one record and an object in another is read as the object.
    for *parents, leaf in sorted(roles.values(), key=len, reverse=True):
        level = shape
        for parent in parents:
            level = level.setdefault(parent, {})
        level.setdefault(leaf, TEXT)
    fields = decode(records, shape)["fields"]
    values = {}
    for role, path in roles.items():
        values[role] = fields
        for key in path:
            values[role] = values[role].struct.field(key)
    fault = pl.when("is_unfinished").then(pl.lit("cut off")).otherwise(pl.lit("malformed"))
    return records.select("line", **values, kind=pl.when(fields.is_null()).then(fault))


def _entries(records: pl.DataFrame, formats: list[Format], kept: dict[str, _Path]) -> pl.DataFrame:
    """Many records may share a line, so the mappings are given positions instead."""
    entries = map_lines(records.with_columns(line=pl.int_range(pl.len())), formats)
    beside = _rows(records, kept).select("line", *kept) if kept else records.select("line")
    is_cut = records["is_unfinished"].gather(entries["line"]) & (entries["kind"] == "malformed")
    return entries.with_columns(
        *beside[entries["line"]], kind=pl.when(is_cut).then(pl.lit("cut off")).otherwise("kind")
    )
