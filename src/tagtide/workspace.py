"""The folder that holds one project's settings and data."""

import os
import tomllib
from collections.abc import Callable, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from filelock import FileLock, Timeout

from tagtide.errors import TagtideError
from tagtide.files import replacing
from tagtide.messages import say
from tagtide.store import Store, store_at

if TYPE_CHECKING:
    from tagtide.settings import Settings

_NEW_SETTINGS = "# tagtide's settings. `tagtide settings` lists them, and changes them.\n"


class Workspace:
    """`folder`, else `TAGTIDE_WORKSPACE`, else the current folder. Nothing in it is absolute."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.root = (
            Path(folder or os.environ.get("TAGTIDE_WORKSPACE") or ".").expanduser().resolve()
        )
        self.settings_file = self.root / "tagtide.toml"
        self.inbox = self.root / "inbox"
        self.reports = self.root / "reports"
        self.state = self.root / ".tagtide"
        """Locks, cursors, the published keywords and Prefect's own records."""

    def __repr__(self) -> str:
        return f"Workspace({str(self.root)!r})"

    def __fspath__(self) -> str:
        return str(self.root)

    @property
    def store(self) -> Store:
        return store_at(self.root / "tagtide.duckdb")

    def create(self) -> "Workspace":
        """Call before the first write, once the input is known to be good."""
        if self.root.is_file():
            raise TagtideError(f"{self.root} is a file. Give -w a folder.")
        self.state.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not self.settings_file.exists():
            self.settings_file.write_text(_NEW_SETTINGS)
        if self.store.create():
            say(f"Created a workspace in {self.root}")
        return self

    def lock(self, name: str) -> FileLock:
        """A lock between processes, which the system frees if its holder is killed."""
        return FileLock(self.state / f"{name}.lock", thread_local=False)

    def secret(self, name: str, make: Callable[[], str]) -> str:
        """The text of a file that only the user can read, made on first use."""
        path = self.state / name
        with self.lock(name):
            if not path.exists():
                with replacing(path) as draft:
                    draft.touch(mode=0o600)
                    draft.write_text(make())
        return path.read_text()

    def is_locked(self, name: str) -> bool:
        if not (self.state / f"{name}.lock").exists():
            return False
        try:
            with self.lock(name).acquire(timeout=0):
                return False
        except Timeout:
            return True

    def settings(self) -> "Settings":
        """Read afresh on each call, so that a change applies from the next window."""
        return self._checked(self._settings_text())

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.settings().time_zone)).date()

    def change_settings(self, changes: Mapping[str, Any]) -> None:
        """Set dotted keys, or unset them with None. The file's comments stay."""
        import tomlkit

        self._checked(text := self._settings_text(), values=False)
        document = tomlkit.parse(text)
        for key, value in changes.items():
            *sections, name = key.split(".")
            table: Any = document
            for section in sections:
                table = table.setdefault(section, {})
                if not isinstance(table, dict):
                    raise TagtideError(f"{key}: no such setting. `tagtide settings` lists them.")
            if value is None:
                table.pop(name, None)
            else:
                table[name] = value
        self._checked(changed := tomlkit.dumps(document), origin="Nothing was changed")
        self.create()
        with replacing(self.settings_file) as draft:
            draft.write_text(changed, encoding="utf-8")

    def _settings_text(self) -> str:
        exists = self.settings_file.is_file()
        return self.settings_file.read_text("utf-8-sig") if exists else _NEW_SETTINGS

    def _checked(self, text: str, values: bool = True, origin: str = "") -> "Settings":
        from tagtide.settings import Settings, validated

        try:
            parsed = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise TagtideError(f"{self.settings_file} is not valid TOML: {error}.") from None
        return validated(Settings, parsed if values else {}, origin or str(self.settings_file))
