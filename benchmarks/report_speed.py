"""How long a report takes to write and to open."""

import statistics
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import psutil

from benchmarks.harness import Page, cost_of
from tagtide.workspace import Workspace
from tests.report.browser import CHROMIUM, chromium
from tests.report.invented import FIRST_DAY, busy

TARGET_SECONDS = 2
_PAINTED = """() => new Promise(done =>
    requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now() / 1000))))"""


def seconds_to_open(browser, url: str, width: int = 1280, slowdown: int = 1) -> tuple[float, float]:
    """On the clock, and on the processor in the tab's own process."""
    times = []
    for _ in range(3):
        page = browser.new_page(viewport={"width": width, "height": 900})
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable")
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
        page.goto(url)
        elapsed = page.evaluate(_PAINTED)
        metrics = {
            m["name"]: m["value"] for m in devtools.send("Performance.getMetrics")["metrics"]
        }
        times.append((elapsed, metrics["ProcessTime"]))
        page.close()
    elapsed, worked = map(statistics.median, zip(*times, strict=True))
    return elapsed, worked


def main() -> None:
    if CHROMIUM is None:
        sys.exit("This benchmark needs Chromium on the PATH.")
    page = Page("report_speed", "Speed of the report")
    page.text(f"""
        The data is generated: for each topic, hourly windows with a budget and 100 keywords, and
        30 events a day with 12 stored posts each. Writing is the whole `tagtide report` command.
        Opening runs from the start of navigation until the loaded page is painted, in headless
        Chromium with no GPU: the median of three new tabs. The phone is 390 pixels wide, with the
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
                elapsed, worked = seconds_to_open(browser, path.as_uri())
                phone, _ = seconds_to_open(browser, path.as_uri(), 390, 4)
                rows.append(
                    {
                        "days": days,
                        "topics": topics,
                        "file, kB": round(path.stat().st_size / 1000),
                        "writing, s": cost.seconds,
                        "writing, MB": round(cost.peak_mb),
                        "opening, s": elapsed,
                        "of which the tab's CPU, s": worked,
                        "opening on a phone, s": phone,
                        "target to open, s": TARGET_SECONDS,
                    }
                )
        blank, _ = seconds_to_open(browser, "data:text/html,blank")
    page.table(rows)
    page.text(
        f"A blank page took {blank:.2f} s. The load average was {psutil.getloadavg()[1]:.1f}; "
        "above the number of cores, the clock mostly measures other programs."
    )
    page.save()


if __name__ == "__main__":
    main()
