"""How long a report takes to write and to open."""

import statistics
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

from benchmarks.harness import Page, cost_of
from tagtide.workspace import Workspace
from tests.report.browser import CHROMIUM, chromium
from tests.report.invented import FIRST_DAY, busy

TARGET_SECONDS = 2
_PAINTED = """() => new Promise(done =>
    requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now() / 1000))))"""


def seconds_to_open(browser, path: Path, width: int, slowdown: int) -> float:
    times = []
    for _ in range(5):
        page = browser.new_page(viewport={"width": width, "height": 900})
        devtools = page.context.new_cdp_session(page)
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
        page.goto(path.as_uri())
        times.append(page.evaluate(_PAINTED))
        page.close()
    return statistics.median(times)


def main() -> None:
    if CHROMIUM is None:
        sys.exit("This benchmark needs Chromium on the PATH.")
    page = Page("report_speed", "Speed of the report")
    page.text(f"""
        The data is generated: for each topic, hourly windows with a budget and 100 keywords, and
        30 events a day with 12 stored posts each. Writing is the whole `tagtide report` command.
        Opening runs from the start of navigation until the loaded page is painted, in headless
        Chromium with no GPU: the median of five new tabs. The phone is 390 pixels wide, with the
        processor slowed four times. The target is to open a month within {TARGET_SECONDS} s.
    """)
    rows = []
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for topics in (1, 10):
            workspace = Workspace(Path(folder) / str(topics)).create()
            busy(workspace, 31, topics, keywords=100)
            for days in (1, 31):
                span = ("--from", str(FIRST_DAY), "--to", str(FIRST_DAY + timedelta(days - 1)))
                cost = cost_of(
                    sys.executable, "-m", "tagtide", "-w", workspace.root, "report", *span
                )
                path = Path(cost.stdout.strip())
                rows.append(
                    {
                        "days": days,
                        "topics": topics,
                        "file, kB": round(path.stat().st_size / 1000),
                        "writing, s": cost.seconds,
                        "writing, MB": round(cost.peak_mb),
                        "opening, s": seconds_to_open(browser, path, 1280, 1),
                        "opening on a phone, s": seconds_to_open(browser, path, 390, 4),
                        "target to open, s": TARGET_SECONDS,
                    }
                )
    page.table(rows)
    page.save()


if __name__ == "__main__":
    main()
