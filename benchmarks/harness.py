"""Timing, peak memory and the page that a benchmark writes."""

import os
import platform
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import psutil

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("TAGTIDE_DATA", ROOT.parent / "shared" / "data"))
PAGES = ROOT / "docs" / "benchmarks"


class Cost(NamedTuple):
    seconds: float
    peak_mb: float
    stdout: str


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The quickest of a few calls, which leaves out compiling and other programs' noise."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def cost_of(
    *command: str | Path, env: Mapping[str, str] | None = None, codes: Sequence[int] = (0,)
) -> Cost:
    """Run a command. Memory is the peak of its resident size summed with its children's."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=out, stderr=err, env={**os.environ, **(env or {})})
        while True:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                code = process.wait(0.03)
                break
            except (psutil.TimeoutExpired, psutil.NoSuchProcess):
                continue
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        if code not in codes:
            raise subprocess.SubprocessError(f"{command} failed:\n{err.read()}")
        return Cost(seconds, peak / 1e6, out.read())


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else str(value)


class Page:
    """One generated Markdown page, printed as it grows and written by `save`."""

    def __init__(self, name: str, title: str) -> None:
        self.path = PAGES / f"{name}.md"
        self.blocks: list[str] = []
        memory = psutil.virtual_memory().total / 2**30
        self.text(f"# {title}")
        self.text(
            f"Written by `python -m benchmarks.{name}` on {os.cpu_count()} cores "
            f"({platform.machine()}), {memory:.0f} GiB, Python {platform.python_version()}."
        )

    def text(self, markdown: str) -> None:
        self.blocks.append(textwrap.dedent(markdown).strip())
        print(self.blocks[-1], end="\n\n", flush=True)

    def table(self, rows: Sequence[Mapping[str, Any]]) -> None:
        names = list(dict.fromkeys(name for row in rows for name in row))
        lines = [names, ["---"] * len(names), *([_cell(r.get(n)) for n in names] for r in rows)]
        self.text("\n".join("| " + " | ".join(line) + " |" for line in lines))

    def chart(self, name: str, chart: Any, caption: str) -> None:
        """Save an Altair chart beside the page, and show it."""
        PAGES.mkdir(parents=True, exist_ok=True)
        chart.save(PAGES / f"{name}.svg")
        self.text(f"![{caption}]({name}.svg)")

    def save(self) -> None:
        PAGES.mkdir(parents=True, exist_ok=True)
        self.path.write_text("\n\n".join(self.blocks) + "\n")


TAGTIDE = (sys.executable, "-m", "tagtide")


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder, which also stands in for the user's own settings."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        yield Path(folder)


@contextmanager
def running_prefect(folder: Path) -> Iterator[None]:
    """Commands started in the block find a server running, as they do beside `serve`."""
    from tagtide.flows.server import prefect_session
    from tagtide.workspace import Workspace

    with prefect_session(Workspace(folder / "server").create()) as server:
        address = {"PREFECT_API_URL": server.url, "PREFECT_API_AUTH_STRING": server.auth or ""}
        with patch.dict(os.environ, address):
            yield
