"""The files' mappings, for messages that arrive from a live service.

Each function gives `ENTRY` rows in order, at least one a message, with `line` as its index.
"""

from collections.abc import Sequence

import polars as pl

from tagtide.readers.mapping import Format, map_lines
from tagtide.readers.platforms import bluesky
from tagtide.readers.platforms import mastodon as statuses
from tagtide.readers.platforms import x_v2 as x
from tagtide.text import hashtags


def jetstream(messages: Sequence[str]) -> pl.DataFrame:
    """Events of either protocol. `seq` is the cursor: v2's `seq`, or v1's `time_us`."""
    return _entries(messages, bluesky.JETSTREAM, bluesky.JETSTREAM_V1)


def x_v2(messages: Sequence[str]) -> pl.DataFrame:
    """Stream messages and whole pages."""
    return _entries(messages, x.STREAM, x.PAGE)


def mastodon(messages: Sequence[str]) -> pl.DataFrame:
    """Stream frames and single statuses."""
    return _entries(messages, statuses.STREAM, statuses.STATUS)


def numbered(messages: Sequence[str]) -> pl.DataFrame:
    lines = pl.DataFrame({"json": messages}, {"json": pl.String})
    return lines.with_columns(line=pl.int_range(pl.len()))


def _entries(messages: Sequence[str], *formats: Format) -> pl.DataFrame:
    entries = map_lines(numbered(messages), formats)
    untagged = pl.when(pl.col("tags").is_null()).then("text")
    return entries.with_columns(pl.col("tags").fill_null(hashtags(untagged)))
