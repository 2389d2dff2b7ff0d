"""Jetstream messages a second: read, classified and stored, against a client that only reads."""

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from pathlib import Path

import polars as pl
import psutil

from benchmarks.harness import DATA, Page
from tagtide.chance import lottery
from tagtide.collector.running import collect
from tagtide.jobs.inbox import drain
from tagtide.jobs.topics import add_topic, load_topic
from tagtide.windows import Window
from tagtide.workspace import Workspace
from tests.fakes.jetstream import POSTS, FakeJetstream
from tests.fakes.timeline import spread
from tests.live.support import HOUR, follow, hours_ago, table

WINDOWS = 5
RIVAL_MESSAGES = 60_000
DRAIN_SECONDS = 0.5


def fill(fake: FakeJetstream, span: Window) -> None:
    """Real texts, and a deletion for every twentieth."""
    texts = pl.read_parquet(DATA / "stream_ira_2016.parquet")["text"]
    for posts in spread(texts, span.start, span.end).iter_slices(20):
        fake.commit("delete", fake.add(posts)[0], posts["created_at"][-1])
    fake.add(spread(["the end"], span.end, span.end))


def prepare(folder: str, url: str) -> list[str]:
    workspace = Workspace(folder)
    workspace.change_settings({"source": {"kind": "bluesky", "urls": [url]}})
    labelled = pl.read_parquet(DATA / "labelled_crisislex_t6.parquet")
    examples = labelled.select("text", on_topic=pl.col("label") == "on-topic")
    add_topic(workspace, "floods", examples=examples)
    return (DATA / "keywords_crisislex.txt").read_text().splitlines()[:100]


def ours(folder: str, first: Window, keywords: list[str]) -> dict:
    """Collect on one thread and load on another, as the hourly flow does."""
    workspace, process, memory = Workspace(folder), psutil.Process(), []

    def read() -> None:
        for number in range(WINDOWS):
            follow(workspace, first.shifted(number), keywords)
            collect(workspace, first.shifted(number))

    def load() -> None:
        while wait([reading], DRAIN_SECONDS).not_done:
            drain(workspace)
        drain(workspace)

    lottery(pl.Series(["loads numba"]), "")
    load_topic(workspace, "floods")
    database = Path(folder, "tagtide.duckdb")
    empty = database.stat().st_size
    start, cpu = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(read)
        loading = pool.submit(load)
        while wait([loading], 0.1).not_done:
            memory.append(process.memory_info().rss / 1e6)
    reading.result(), loading.result()
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    posts, text = table(workspace, "select count(*), sum(strlen(text))::bigint from posts").row(0)
    size = database.stat().st_size - empty
    thirds = [max(memory[n * len(memory) // 3 : (n + 1) * len(memory) // 3]) for n in range(3)]
    return {"seconds": seconds, "cpu": cpu, "memory": thirds, "stored": (posts, text, size)}


def rival(url: str) -> dict:
    from atproto_jetstream import JetstreamClient

    client = JetstreamClient({"collections": [POSTS], "cursor": 1}, f"{url}/xrpc", compress=False)
    marks = []

    def count(_: object) -> None:
        marks.append((time.perf_counter(), time.process_time()))
        if len(marks) == RIVAL_MESSAGES:
            client.stop()

    client.start(count)
    (start, cpu_start), (end, cpu_end) = marks[0], marks[RIVAL_MESSAGES - 1]
    return {"seconds": end - start, "cpu": cpu_end - cpu_start}


def apart(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def main() -> None:
    first = hours_ago(WINDOWS + 1)
    with FakeJetstream() as fake, tempfile.TemporaryDirectory() as folder:
        fill(fake, Window(first.start, first.start + WINDOWS * HOUR))
        messages = len(fake.timeline.events)
        own = apart(ours, folder, first, apart(prepare, folder, fake.url))
        other = apart(rival, fake.url)
    rate, rival_rate = messages / own["seconds"], RIVAL_MESSAGES / other["seconds"]

    page = Page("live_speed", "Speed of live collection")
    page.text(f"""
        A fake Jetstream server on loopback replays {messages:,} messages over {WINDOWS} windows, as
        fast as they are read: the texts of the Internet Research Agency stream, with one deletion
        in twenty. With no budget set, tagtide parses each, samples, matches 100 keywords,
        classifies every post with a topic trained on CrisisLex T6, applies the deletions and
        stores the result. Its time runs from the first connection to the last commit, with its
        libraries loaded. The `atproto` client reads {RIVAL_MESSAGES:,} of the same messages
        into a callback that only counts them, timed from its first message.
    """)
    page.table(
        [
            {"reader": name, "messages a second": speed, "for each CPU second": count / cost["cpu"]}
            for name, speed, count, cost in (
                ("tagtide: read, classify, store", rate, messages, own),
                ("atproto: read", rival_rate, RIVAL_MESSAGES, other),
            )
        ]
    )
    memory = ", ".join(f"{peak:,.0f}" for peak in own["memory"])
    page.table(
        [
            {"measure": "messages a second", "target": "20,000", "result": rate},
            {"measure": "times atproto's rate", "target": "2", "result": rate / rival_rate},
            {"measure": "peak MB in each third", "target": "steady, under 1,000", "result": memory},
        ]
    )
    posts, text, size = own["stored"]
    page.text(
        f"{posts:,} posts were kept. The database took {size / posts:,.0f} bytes for each, "
        f"and their texts average {text / posts:,.0f}."
    )
    page.save()


if __name__ == "__main__":
    main()
