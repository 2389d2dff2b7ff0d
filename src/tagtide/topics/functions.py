"""Finding a user's function, and noticing changes to it, before any of its code runs."""

import ast
import hashlib
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Self

from tagtide.errors import TagtideError
from tagtide.topics.plugged import checked
from tagtide.topics.topic import Classifier

_imported: dict[str, tuple[Path, bytes]] = {}
"""Each module's file and source as they were when a function last needed them."""


@dataclass(frozen=True)
class Function:
    module: str
    name: str
    folder: Path
    """The folder that `module` is imported from."""

    @classmethod
    def find(cls, reference: str, first: Sequence[Path]) -> Self:
        """`MODULE:NAME` in the `first` folders or among installed packages, or `FILE.py:NAME`."""
        module, _, name = reference.rpartition(":")
        folders = [*first, *map(Path, sys.path)]
        if module.endswith(".py"):
            module, folders = Path(module).stem, [Path(module).expanduser().parent]
        if not (re.fullmatch(r"[\w-]+(\.\w+)*", module) and name.isidentifier()):
            raise TagtideError(f"Write --function as MODULE:NAME or FILE.py:NAME, not {reference}.")
        if module.partition(".")[0] in sys.stdlib_module_names:
            raise TagtideError(f"{module} is the name of one of Python's own modules. Use another.")
        for folder in folders:
            if _file_of(module, folder):
                return cls(module, name, folder.resolve())
        raise TagtideError(
            f"Cannot find the module of {reference}. Put it in the workspace, or install it."
        )

    @property
    def reference(self) -> str:
        return f"{self.module}:{self.name}"

    @cached_property
    def sources(self) -> dict[str, tuple[Path, bytes]]:
        """The module, and those that it imports from its own folder, directly or not."""
        is_installed = self.folder.name in ("site-packages", "dist-packages")
        found: dict[str, tuple[Path, bytes]] = {}
        waiting = [self.module]
        while waiting:
            module = waiting.pop()
            if module not in found and (file := _file_of(module, self.folder)):
                found[module] = file, (source := file.read_bytes())
                parent = module.rpartition(".")[0]
                package = module if file.stem == "__init__" else parent
                waiting += [] if is_installed else [parent, *_imports(source, package)]
        return found

    @cached_property
    def digest(self) -> str:
        code = sorted((module, source) for module, (_, source) in self.sources.items())
        return hashlib.sha256(repr((self.reference, code)).encode()).hexdigest()

    @property
    def trust_keys(self) -> list[str]:
        """Consent to a place lets its owner edit the code; consent to the code lets it move."""
        place = hashlib.sha256(f"{self.reference} {self.folder}".encode()).hexdigest()
        return [place, self.digest]

    def load(self) -> Classifier:
        if any(_imported.get(name, now) != now for name, now in self.sources.items()):
            for name in self.sources:
                sys.modules.pop(name, None)
        _imported.update(self.sources)
        invalidate_caches()
        # Cached bytecode would hide an edit that is made within a second of the last one.
        sys.dont_write_bytecode, before = True, sys.dont_write_bytecode
        sys.path.insert(0, str(self.folder))
        try:
            return checked(getattr(import_module(self.module), self.name), self.reference)
        except Exception as error:
            raise TagtideError(
                f"Cannot import {self.reference}: {type(error).__name__}: {error}"
            ) from None
        finally:
            sys.dont_write_bytecode = before
            sys.path.remove(str(self.folder))
            # The function may import its neighbours only once it is called.
            sys.path += {str(self.folder)} - set(sys.path)


def _file_of(module: str, folder: Path) -> Path | None:
    path = folder.joinpath(*module.split("."))
    files = (path / "__init__.py", Path(f"{path}.py")) if module else ()
    return next((file for file in files if file.is_file()), None)


@lru_cache(maxsize=256)
def _imports(source: bytes, package: str) -> tuple[str, ...]:
    try:
        return tuple(_named_modules(ast.parse(source), package))
    except (SyntaxError, ValueError):
        return ()  # Importing it reports the fault.


def _named_modules(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            anchor = package.rsplit(".", node.level - 1)[0] if node.level else ""
            base = ".".join(filter(None, (anchor, node.module)))
            yield base
            yield from (f"{base}.{alias.name}" for alias in node.names)
