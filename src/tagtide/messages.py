"""What tagtide tells the user while it works. It all goes to stderr, as plain text."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

# Control characters and direction overrides in a post would otherwise command the terminal.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


@cache
def _console() -> "Console":
    from rich.console import Console

    return Console(stderr=True)


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar in a terminal, or one line elsewhere. Yields the function that advances it.

    Work in other threads is part of what the main thread shows.
    """
    if threading.current_thread() is not threading.main_thread():
        yield lambda _: None
        return
    if not sys.stderr.isatty():
        say(f"{label}…")
        yield lambda _: None
        return
    from rich.markup import escape
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=_console(), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(label)), total=total)
        yield lambda amount: bar.advance(task, amount)
