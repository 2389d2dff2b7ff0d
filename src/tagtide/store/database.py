"""Taking turns at one DuckDB file, which lets in a single process at a time."""

import random
import re
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
from filelock import FileLock, Timeout

from tagtide.errors import PassingFault, TagtideError
from tagtide.files import replacing
from tagtide.store.session import Session

if TYPE_CHECKING:
    import polars as pl

FORMAT_VERSION = 1
PATIENCE_SECONDS = 20.0
_POLL_SECONDS = 0.02
_IDLE_SECONDS = 0.5
_KNOCK_SECONDS = 1.5
_NO_ROOM = "No space left|quota exceeded|File too large"
_CONFIG: dict[str, Any] = {
    "TimeZone": "UTC",
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
    # Users' own tools lag behind, and cannot open the newest file format.
    "storage_compatibility_version": "v1.2.0",
}


class StoreBusy(PassingFault):
    def __init__(self, path: Path, holder: str) -> None:
        super().__init__(
            f"{path.name} is held by {holder}. Collection goes on, and the rest catches up once "
            "it is closed. `tagtide sql` holds the file only while a query runs."
        )


@cache
def store_at(path: Path) -> "Store":
    """One object for each file, so that a process's threads take turns too."""
    return Store(path)


class _Queue:
    """A file that waiting processes keep touching, since a lock alone lets the busiest one win."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def knock(self) -> None:
        with suppress(OSError):
            self._path.touch()

    def leave(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def is_waiting(self) -> bool:
        try:
            return abs(time.time() - self._path.stat().st_mtime) < _KNOCK_SECONDS
        except OSError:
            return False

    def make_way(self, patience: float) -> None:
        deadline = time.monotonic() + min(patience, _KNOCK_SECONDS)
        while self.is_waiting() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._state = path.with_name(".tagtide")
        self._queue = _Queue(self._state / "knock")
        self._writer = FileLock(self._state / "store.lock", thread_local=False)
        self._turn = threading.RLock()
        self._connection: duckdb.DuckDBPyConnection | None = None
        self._in_session = False
        self._lingering = 0
        self._last_use = 0.0
        self._format_checked = False

    def exists(self) -> bool:
        return self.path.exists()

    def create(self) -> bool:
        """Make the file and its tables if it is missing, and say whether it was."""
        if self.exists():
            return False
        with self._turn, self._writer:
            if self.exists():
                return False
            with replacing(self.path) as draft, duckdb.connect(draft, config=_CONFIG) as new:
                new.execute("begin")
                for table in sorted(files("tagtide.sql").joinpath("tables").iterdir(), key=str):
                    new.execute(table.read_text(encoding="utf-8"))
                new.execute("insert into store_format values (?)", [FORMAT_VERSION])
                new.execute("commit")
        return True

    def is_free(self) -> bool:
        """False while another program keeps the file open."""
        try:
            with self.write(patience=2):
                return True
        except StoreBusy:
            return False

    def query(self, name: str, /, **params: Any) -> "pl.DataFrame":
        """Open, run `sql/queries/NAME.sql`, and close."""
        with self.read() as session:
            return session.query(name, **params)

    def read(self, patience: float = PATIENCE_SECONDS) -> AbstractContextManager[Session]:
        """A consistent view. Keep the block short: writers wait for it."""
        return self._session(False, patience)

    def write(self, patience: float = PATIENCE_SECONDS) -> AbstractContextManager[Session]:
        """One transaction, committed if the block succeeds."""
        return self._session(True, patience)

    @contextmanager
    def lingering(self) -> Iterator[None]:
        """Stay open between quick steps, since opening costs more than most of them.

        The file is let go as soon as another tagtide process knocks, or a step computes for long.
        """
        finished = threading.Event()

        def watch() -> None:
            while not finished.wait(_POLL_SECONDS):
                if self._queue.is_waiting() or time.monotonic() - self._last_use > _IDLE_SECONDS:
                    with self._turn:
                        self._close()

        watcher = threading.Thread(target=watch, daemon=True)
        self._lingering += 1
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join()
            with self._turn:
                self._lingering -= 1
                self._close()

    def rewrite(self) -> None:
        """Copy the rows to a new file. DuckDB keeps deleted text in its free space until then."""
        with self._turn:
            self._close()
            connection = self._open(True, PATIENCE_SECONDS)
            try:
                # With an empty log, nothing is left that belongs to the old file.
                connection.execute("checkpoint")
                [(name,)] = connection.execute("select current_database()").fetchall()
                for leftover in self.path.parent.glob(f".{self.path.name}.*.tmp*"):
                    leftover.unlink()
                with replacing(self.path) as draft:
                    quoted = str(draft).replace("'", "''")
                    connection.execute(f"attach '{quoted}' as fresh")
                    connection.execute(f"copy from database {name} to fresh")
                    connection.execute("detach fresh")
            finally:
                self._close()

    @contextmanager
    def _session(self, writes: bool, patience: float) -> Iterator[Session]:
        with self._turn:
            if self._in_session:
                raise RuntimeError("Store sessions do not nest: pass the open one on.")
            connection = self._connection or self._open(writes or self._lingering > 0, patience)
            self._in_session = True
            try:
                connection.execute("begin")
                yield Session(connection)
                connection.execute("commit" if writes else "rollback")
            except BaseException as error:
                self._close()
                if str(error) == "Query interrupted":
                    # DuckDB turns Ctrl-C into an error, which would pass for a topic's fault.
                    raise KeyboardInterrupt from None
                if isinstance(error, duckdb.Error) and re.search(_NO_ROOM, str(error)):
                    raise TagtideError(
                        f"The disk that holds {self.path} is full. Nothing was lost: "
                        "free some space and run this again."
                    ) from None
                raise
            finally:
                self._in_session = False
                self._last_use = time.monotonic()
                if not self._lingering or self._queue.is_waiting():
                    self._close()

    def _open(self, writes: bool, patience: float) -> duckdb.DuckDBPyConnection:
        if not self.exists():
            raise TagtideError(
                f"There is no workspace in {self.path.parent}. Point -w at one, or start one with "
                "`tagtide topic add`, `tagtide import` or `tagtide demo`."
            )
        if writes and not self._format_checked:
            # Opening to write may tidy the file, and one from a newer release must stay untouched.
            self._open(False, patience)
            self._close()
        self._queue.make_way(patience / 2)
        self._connection = connection = self._wait_for_turn(writes, patience)
        if not self._format_checked:
            self._check_format(connection)
        return connection

    def _wait_for_turn(self, writes: bool, patience: float) -> duckdb.DuckDBPyConnection:
        deadline = time.monotonic() + patience
        holder, has_knocked = "another tagtide command", False
        while True:
            try:
                if writes:
                    # DuckDB locks the inode, so it alone would let a writer into a replaced file.
                    self._writer.acquire(timeout=0)
                connection = duckdb.connect(self.path, read_only=not writes, config=_CONFIG)
                if has_knocked:
                    self._queue.leave()
                return connection
            except Timeout:
                pass
            except duckdb.Error as error:
                self._writer.release(force=True)
                if "Conflicting lock" not in str(error) and "set lock" not in str(error):
                    raise TagtideError(f"Cannot open {self.path}: {error}") from None
                if found := re.search(r"held in (.*?\(PID \d+\))", str(error)):
                    holder = found[1]
            if time.monotonic() >= deadline:
                raise StoreBusy(self.path, holder)
            self._queue.knock()
            has_knocked = True
            time.sleep(_POLL_SECONDS * random.uniform(0.5, 1.5))

    def _check_format(self, connection: duckdb.DuckDBPyConnection) -> None:
        try:
            [(version,)] = connection.execute("select version from store_format").fetchall()
        except duckdb.CatalogException:
            self._close()
            raise TagtideError(f"{self.path} is not a tagtide store. Use another -w.") from None
        if version > FORMAT_VERSION:
            self._close()
            raise TagtideError(
                f"{self.path} has format version {version}, and this tagtide reads up to "
                f"{FORMAT_VERSION}. Upgrade tagtide; the workspace was not touched."
            )
        self._format_checked = True

    def _close(self) -> None:
        connection, self._connection = self._connection, None
        try:
            if connection is not None:
                connection.close()
        finally:
            self._writer.release(force=True)
