"""The artifacts in the workspace's own Prefect database, which may be in use by its server."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tagtide.errors import PassingFault

_PATIENCE_SECONDS = 30
_TABLES = ("artifact", "artifact_collection")


def artifact_strings(database: Path) -> list[str]:
    """Every distinct string that an artifact shows."""
    if not database.exists():
        return []
    with _opened(database) as records:
        stored = (
            data for t in _tables(records) for (data,) in records.execute(f"select data from {t}")
        )
        return list({text for data in stored for text in _strings(data)})


def delete_artifacts(database: Path, showing: Collection[str]) -> None:
    """Delete the artifacts that show any of these strings, and clear them from the disk."""
    if not database.exists():
        return
    with _opened(database) as records:
        records.create_function("shows", 1, lambda data: any(s in showing for s in _strings(data)))
        records.execute("pragma secure_delete = on")
        for table in _tables(records):
            records.execute(f"delete from {table} where shows(data)")
        # Even with none deleted now: a purge that was killed, or Prefect, may have left some.
        records.execute("vacuum")
        [(is_busy, _, _)] = records.execute("pragma wal_checkpoint(truncate)")
        if is_busy:
            raise sqlite3.OperationalError("database is locked")


def _strings(value: object) -> Iterator[str]:
    """Prefect keeps a table as JSON within a JSON string, where accents are escaped."""
    if isinstance(value, str):
        with suppress(ValueError):
            yield from _strings(json.loads(value))
            return
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _tables(records: sqlite3.Connection) -> list[str]:
    return [
        name for (name,) in records.execute("select name from sqlite_master") if name in _TABLES
    ]


@contextmanager
def _opened(database: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(database, _PATIENCE_SECONDS, isolation_level=None)) as records:
            yield records
    except sqlite3.OperationalError as error:
        raise PassingFault(
            f"Cannot clear Prefect's records in {database}: {error}. The erased posts are out of "
            "the tables. Run this again, or the next daily run finishes the job."
        ) from None
