"""The artifacts in the workspace's own Prefect database, which may be in use by its server."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tagtide.errors import PassingFault

_PATIENCE_SECONDS = 30
_TABLES = ("artifact", "artifact_collection")
_STRINGS = "json_tree({}.data) as node where node.type = 'text'"


def artifact_strings(database: Path) -> list[str]:
    """Every distinct string that an artifact shows."""
    if not database.exists():
        return []
    with _opened(database) as records:
        query = " union ".join(
            f"select atom from {t}, {_STRINGS.format(t)}" for t in _tables(records)
        )
        return [text for (text,) in records.execute(query)] if query else []


def delete_artifacts(database: Path, showing: Collection[str]) -> None:
    """Delete the artifacts that show any of these strings, and clear them from the disk."""
    if not database.exists():
        return
    with _opened(database) as records:
        records.create_function("is_erased", 1, showing.__contains__)
        records.execute("pragma secure_delete = on")
        for table in _tables(records):
            records.execute(
                f"delete from {table} where exists "
                f"(select 1 from {_STRINGS.format(table)} and is_erased(atom))"
            )
        # Even with none deleted now: a purge that was killed, or Prefect, may have left some.
        records.execute("vacuum")
        [(is_busy, _, _)] = records.execute("pragma wal_checkpoint(truncate)")
        if is_busy:
            raise sqlite3.OperationalError("database is locked")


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
