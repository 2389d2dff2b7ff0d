"""Steps that commit their rows and their fingerprint together, and are not computed twice."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import polars as pl

from tagtide.store.database import Store
from tagtide.store.posts import add_posts
from tagtide.store.session import Session, where

Rows = Mapping[str, pl.DataFrame]
_COMPUTING_LIBRARIES = ("polars", "numpy", "scipy", "scikit-learn", "pystemmer", "stop-words")


def fingerprint(*parts: object) -> str:
    """A short hash of plain values, times and settings."""
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()[:24]


@cache
def code_fingerprint() -> str:
    digest = hashlib.sha256(" ".join(map(version, _COMPUTING_LIBRARIES)).encode())
    packages = (import_module(f"tagtide{name}") for name in ("", ".tasks", ".sql"))
    folders = {Path(package.__path__[0]) for package in packages}
    code = {path.resolve() for folder in folders for path in folder.rglob("*.[ps][yq]*")}
    for text in sorted(path.read_bytes() for path in code if path.suffix in (".py", ".sql")):
        digest.update(text)
    return digest.hexdigest()


def digest(session: Session, table: str, /, **scope: object) -> str:
    """A fingerprint of a table's rows in a scope, whatever their order."""
    sql = f"select count(*), sum(hash(item)) from {table} as item where {where(scope)}"
    return fingerprint(session.rows(sql, **scope))


@dataclass(frozen=True)
class Step:
    """One unit of cached work.

    It owns the rows of `tables` whose columns have the values in `scope`. `inputs` is everything
    else that its result depends on: settings, digests of rows, other steps' fingerprints.
    """

    name: str
    scope: Mapping[str, object]
    tables: Sequence[str] = ()
    inputs: Sequence[object] = ()

    @cached_property
    def key(self) -> str:
        return " ".join([self.name, *(f"{name}={self.scope[name]}" for name in sorted(self.scope))])

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.key, self.inputs, code_fingerprint())

    def is_done(self, session: Session) -> bool:
        """True while the inputs and the code are as they were, and the rows are still there."""
        stored = session.rows(
            "select row_counts from steps where step = $key and fingerprint = $fingerprint",
            key=self.key,
            fingerprint=self.fingerprint,
        )
        return bool(stored) and stored[0][0] == self._row_counts(session)

    def commit(self, session: Session, rows: Rows) -> None:
        """Replace the step's rows, adding the scope's columns. New `posts` are added too."""
        if "posts" in rows:
            add_posts(session, rows["posts"])
        scope = [pl.lit(value).alias(name) for name, value in self.scope.items()]
        for table, old_rows in zip(self.tables, self._row_counts(session), strict=True):
            if old_rows:
                session.delete(table, **self.scope)
            if table in rows and not rows[table].is_empty():
                session.insert(table, rows[table].with_columns(scope))
        session.delete("steps", step=self.key)
        session.rows(
            "insert into steps values ($key, $run, $fingerprint, $counts)",
            key=self.key,
            run=self.scope.get("run"),
            fingerprint=self.fingerprint,
            counts=[rows[table].height if table in rows else 0 for table in self.tables],
        )

    def bring_up_to_date(
        self,
        store: Store,
        compute: Callable[[], Rows],
        also: Callable[[Session, Rows], object] | None = None,
    ) -> bool:
        """Compute with the database closed and commit, unless done. Says whether it computed.

        `also` makes further changes in the same transaction.
        """
        with store.read() as session:
            if self.is_done(session):
                return False
        rows = compute()
        with store.write() as session:
            self.commit(session, rows)
            if also:
                also(session, rows)
        return True

    def _row_counts(self, session: Session) -> list[int]:
        if not self.tables:
            return []
        counts = (
            f"(select count(*) from {name} where {where(self.scope)})" for name in self.tables
        )
        return list(session.rows(f"select {', '.join(counts)}", **self.scope)[0])
