"""A store after a simulated year, beside one after a day."""

import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from string import Template

from benchmarks.harness import TAGTIDE, Page, cost_of, running_prefect, scratch
from benchmarks.synthetic import synthetic_posts
from tagtide.jobs.topics import add_topic
from tagtide.keywords import select_keywords
from tagtide.windows import Window
from tagtide.workspace import Workspace

HOUR = timedelta(hours=1)
KEPT_AN_HOUR, SAMPLED_AN_HOUR, STREAM_AN_HOUR = 5_708, 3_000, 90_000
FILL = Template(Path(__file__).with_name("live_year.sql").read_text())


def last_hour() -> Window:
    return Window.containing(datetime.now(UTC), HOUR).shifted(-1)


def filled(folder: Path, hours: int, end: datetime) -> Workspace:
    """Rows are written by SQL, in the shape and number that live collection leaves."""
    workspace = Workspace(folder).create()
    pool = (
        synthetic_posts(100_000, 1).sample(fraction=1, shuffle=True, seed=0).with_row_index("place")
    )
    add_topic(workspace, "news", examples=pool.select("text", "on_topic").head(5_000))
    detail = json.dumps(select_keywords([], max_keywords=1, budget=None).to_dict())
    for first in range(0, hours, 730):
        values = {
            "START": f"timestamptz '{end - hours * HOUR}'",
            "KEPT": KEPT_AN_HOUR,
            "SAMPLED": SAMPLED_AN_HOUR,
            "FIRST": first * KEPT_AN_HOUR,
            "LAST": min(hours, first + 730) * KEPT_AN_HOUR,
            "DETAIL": f"'{detail}'",
        }
        with workspace.store.write() as session:
            session.connection.register("pool", pool.select("place", "text", "on_topic").to_arrow())
            for statement in FILL.substitute(values).split(";\n\n"):
                session.rows(statement)
    return workspace


def collect_hour(folder: str, start: str) -> None:
    """All that an hourly run does, on an hour that the stream replays at full speed."""
    from prefect import flow

    from tagtide.faults import TopicFaults
    from tagtide.flows.settle import settle
    from tagtide.tasks.collect import collect

    workspace, window = Workspace(folder), Window.containing(datetime.fromisoformat(start), HOUR)

    @flow
    def hour() -> None:
        faults = TopicFaults()
        settle(workspace, window, None, faults)
        collect(workspace, window)
        settle(workspace, None, None, faults)
        faults.raise_any()

    hour()


def costs(workspace: Workspace, url: str, windows: list[Window]) -> dict[str, float]:
    workspace.change_settings({"source": {"kind": "bluesky", "urls": [url]}})
    day = f"{windows[0].start - 12 * HOUR:%Y-%m-%d}"
    query = (
        "select date_trunc('hour', created_at), count(*), count(distinct author) from posts "
        f"where created_at >= '{day}' and created_at < date '{day}' + 1 group by all"
    )
    script = "from benchmarks.scale_speed import *; collect_hour(*sys.argv[1:])"
    # The first hour builds what a real store would have built along the way.
    runs = [cost_of(sys.executable, "-c", script, workspace.root, str(w.start)) for w in windows]
    command = (*TAGTIDE, "-w", workspace.root)
    return {
        "status, s": min(cost_of(*command, "status", codes=(0, 1)).seconds for _ in range(3)),
        "query on one day, s": min(cost_of(*command, "sql", query).seconds for _ in range(3)),
        "hourly run, s": runs[-1].seconds,
        "hourly run, MB": runs[-1].peak_mb,
        "database, MB": workspace.store.path.stat().st_size / 1e6,
    }


def main(hours: int = 8_760) -> None:
    from tests.fakes.jetstream import FakeJetstream
    from tests.fakes.timeline import spread

    page, windows = Page("scale_speed", "Scale"), [last_hour().shifted(-1), last_hour()]
    texts = synthetic_posts(STREAM_AN_HOUR, 1, seed=1)["text"]
    with scratch() as folder, running_prefect(folder), FakeJetstream() as fake:
        fake.add(spread(texts[:5_000], windows[0].start, windows[0].end))
        fake.add(spread(texts, windows[1].start, windows[1].end))
        fake.add(spread(["the next hour"], windows[1].end, windows[1].end + timedelta(seconds=1)))
        day, year = (
            costs(filled(folder / str(count), count, windows[0].start), fake.url, windows)
            for count in (24, hours)
        )
    stored = hours * KEPT_AN_HOUR
    page.text(f"""
        ## After a year

        One topic, with {SAMPLED_AN_HOUR:,} sampled and {KEPT_AN_HOUR - SAMPLED_AN_HOUR:,} tracked
        posts and 100 keywords in each of {hours:,} windows: {stored:,} posts. Commands are timed as
        whole processes. The hourly run is one too: it selects, reads {STREAM_AN_HOUR:,} posts from a
        fake Bluesky at full speed, classifies them all, stores and scores.
    """)
    targets = {"status, s": "1", "query on one day, s": "1"}
    targets["hourly run, s"] = f"{1.5 * day['hourly run, s']:.3g} (1.5 times the first day)"
    page.table(
        [
            {"": n, "after a day": day[n], "after a year": year[n], "target": targets.get(n)}
            for n in day
        ]
    )
    an_hour, stream = 500e6 / 24, year["hourly run, s"] / STREAM_AN_HOUR
    size = year["database, MB"] / stored
    page.text(f"""
        ## What 500 million posts a day would need

        This is arithmetic on the figures above, not a measurement.

        - **Reading and classifying all of it.** That is {an_hour / 1e6:.0f} million posts an hour. At
          the hourly run's {stream * 1e6:.0f} µs a post, start-up included, it takes
          {an_hour * stream / 3600:.1f} hours of this machine for each hour. The collector is one
          process, so past one hour the stream must be split between workspaces, or filtered by
          keywords at the source.
        - **Storing it.** At {size * 1e6:.0f} bytes a post with its sample and match rows, all of it
          takes {500e6 * size / 1e3:,.0f} GB a day, and a topic that keeps 1% takes
          {5e6 * size / 1e3:.1f} GB. Erasing deleted posts copies the file, which needs as much again,
          so set `retention_days`.
        - **Events.** With 13% tagged, as in Eftekhar and Koudas's data, a day has 65 million tagged
          posts: 1.8 times the day timed in [the lattice benchmarks](../lattice.md). `auto` reads every
          post, and needs 500 times [its time and memory for a million](../events.md), so run it on a
          topic's posts and give the whole stream a lattice method.
        - **Dask** spreads days, not one day, so it shortens a backfill. Its commits take turns at one
          file.
    """)
    page.save()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
