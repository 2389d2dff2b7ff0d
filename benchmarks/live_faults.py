"""Faults injected into live collection, with every post accounted for afterwards."""

import multiprocessing
import os
import random
import signal
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime, timedelta

import polars as pl

from benchmarks.harness import DATA, Page
from tagtide.collector import collected_until, collector_health
from tagtide.collector.running import collect
from tagtide.errors import TagtideError
from tagtide.jobs.inbox import drain
from tagtide.plan import published
from tagtide.windows import Window
from tagtide.workspace import Workspace
from tests.fakes import mastodon as fake_mastodon
from tests.fakes import x as fake_x
from tests.fakes.jetstream import FakeJetstream
from tests.fakes.timeline import now, seconds, spread
from tests.live.support import follow, hurry, lose_patience, table, use_x

FAULTS = ("drop", "stall", "rate limit", "restart", "kill -9", "window change")
ROUNDS = 9
SECONDS_APART = 2.0
PATIENCE = timedelta(minutes=3)
POSTS_A_SECOND = 80
DELAY = {"search_delay": 3}
SCENARIOS = (
    "Bluesky, two servers",
    "Bluesky, 2 s of replay",
    "Mastodon",
    "X, ample money",
    "X, too little money",
)


def collector(folder: str, length) -> None:
    """What `serve` does, in small: publish each window's plan, collect, and load meanwhile."""
    hurry()
    lose_patience()
    workspace, stop = Workspace(folder), threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())

    def load() -> None:
        while not stop.wait(2):
            drain(workspace)

    threading.Thread(target=load).start()
    while not stop.is_set():
        plan = published(workspace)
        window = Window.containing(now(), seconds(length.value))
        if window.start < plan.window_end:
            window = Window.containing(now(), plan.window.length)
        other = random.choice(("news", "police", "game", "today"))
        follow(workspace, window, ["flood", other], max_posts=20)
        try:
            collect(workspace, window, stop)
        except TagtideError:
            stop.wait(0.5)


class Trial:
    def __init__(self, name: str, folder: str, stack: ExitStack) -> None:
        self.name, self.workspace, self.ledger = name, Workspace(folder), None
        if name == "Bluesky, two servers":
            self.fakes = [FakeJetstream(), FakeJetstream(first_seq=10**9, skew=seconds(0.3))]
        elif name.startswith("Bluesky"):
            self.fakes = [FakeJetstream(replay=seconds(2))]
        else:
            self.fakes = [fake_mastodon.FakeMastodon() if name == "Mastodon" else fake_x.FakeX()]
        urls = [stack.enter_context(fake).url for fake in self.fakes]
        if name == "X, too little money":
            self.ledger = use_x(self.workspace, self.fakes[0], limit=8, period="100s", **DELAY)
        elif name.startswith("X"):
            self.ledger = use_x(self.workspace, self.fakes[0], limit=5000, period="1h", **DELAY)
        else:
            source = {"kind": name.split(",")[0].lower(), "urls": urls}
            self.workspace.change_settings({"source": source})
        follow(self.workspace, Window.containing(now(), seconds(4)), max_posts=20)
        self.context = multiprocessing.get_context("forkserver")
        self.context.set_forkserver_preload(["tests.live.support", "tagtide.jobs.inbox"])
        self.length = self.context.Value("i", 4, lock=False)

    def start(self) -> None:
        arguments = (str(self.workspace.root), self.length)
        self.process = self.context.Process(target=collector, args=arguments)
        self.process.start()

    def stop(self, how: signal.Signals) -> None:
        os.kill(self.process.pid, how)
        self.process.join()

    def inject(self, fault: str) -> bool:
        """Whether it took effect: a connection cannot drop unless it is open."""
        deadline = time.monotonic() + 3 * SECONDS_APART
        while not (open_fakes := [f for f in self.fakes if f.sockets - f.stalled]):
            if time.monotonic() > deadline or collector_health(self.workspace).is_final:
                break
            time.sleep(0.05)
        if fault in ("restart", "kill -9"):
            self.stop(signal.SIGTERM if fault == "restart" else signal.SIGKILL)
            self.start()
            return True
        if fault == "window change":
            self.length.value = 6 - self.length.value
            return True
        for fake in open_fakes:
            if fault == "rate limit":
                fake.refusals.append(fake_x.RATE_LIMITED if self.ledger else 429)
            if fault == "rate limit" and self.ledger:
                fake.search_refusals.append(fake_x.RATE_LIMITED)
            fake.stall() if fault == "stall" else fake.drop()
        return bool(open_fakes)


def post(trial: Trial, start: datetime, stop: threading.Event) -> pl.DataFrame:
    """Feed the servers a few seconds ahead until told to stop. Gives the posts that match."""
    texts = pl.read_parquet(DATA / "stream_congress_2021.parquet", n_rows=100_000)["text"]
    matching = []
    for second, some in enumerate(texts.to_frame().iter_slices(POSTS_A_SECOND)):
        if stop.wait(max(0, (start + seconds(second - 5) - now()).total_seconds())):
            break
        some = some["text"].str.replace_all("(?i)flood|^RT ", "").to_list()
        some[::4] = [f"flood {text}" for text in some[::4]]
        posts = spread(some, start + seconds(second), start + seconds(second + 1))
        for fake in trial.fakes:
            ids = fake.add(posts)
        matching.append(posts.with_columns(id=pl.Series(ids))[::4])
    return pl.concat(matching)


def run(name: str) -> tuple[dict, Counter]:
    faults, done, stop = list(FAULTS * ROUNDS), Counter(), threading.Event()
    random.Random(name).shuffle(faults)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        os.environ["XDG_STATE_HOME"] = folder
        os.environ |= {"X_BEARER_TOKEN": fake_x.TOKEN, "MASTODON_ACCESS_TOKEN": fake_mastodon.TOKEN}
        trial = Trial(name, folder, stack)
        trial.start()
        while not (start := collected_until(trial.workspace)):
            time.sleep(0.1)
        start = max(start, now()) + seconds(2)
        posting = stack.enter_context(ThreadPoolExecutor()).submit(post, trial, start, stop)
        try:
            for fault in faults:
                time.sleep(SECONDS_APART)
                done[fault] += trial.inject(fault)
            end = now()
            while collected_until(trial.workspace) < end + seconds(8) and now() < end + PATIENCE:
                time.sleep(0.5)
        finally:
            stop.set()
            trial.stop(signal.SIGTERM)
        drain(trial.workspace)
        wanted = posting.result().filter(pl.col("created_at") < end)
        return {"source": name, "faults": done.total(), **accounts(trial, wanted)}, done


def accounts(trial: Trial, wanted: pl.DataFrame) -> dict:
    workspace = trial.workspace
    missing = wanted.join(table(workspace, "select post_id as id from matches"), "id", how="anti")
    gaps = table(workspace, "from gaps where not refilled")
    time_ = pl.col("created_at")
    in_gaps = missing.join_where(gaps, time_ >= pl.col("gap_start"), time_ <= pl.col("gap_end"))
    doubled = sum(
        table(workspace, f"select count(*) - count(distinct {key}) from {name}").item()
        for name, key in (("posts", "id"), ("matches", "post_id"), ("samples", "post_id"))
    )
    row = {
        "matching posts": wanted.height,
        "stored": wanted.height - missing.height,
        "lost in a recorded gap": in_gaps["id"].n_unique(),
        "lost silently": missing.height - in_gaps["id"].n_unique(),
        "doubled": doubled,
    }
    if ledger := trial.ledger:
        money = {"billed": trial.fakes[0].bill, "ledger": ledger.spent(), "limit": ledger.limit}
        row |= {name: f"${dollars:,.2f}" for name, dollars in money.items()}
        row["passed the limit"] = "yes" if money["billed"] > ledger.limit else "no"
    return row


def main() -> None:
    with ProcessPoolExecutor(len(SCENARIOS), multiprocessing.get_context("spawn")) as pool:
        results = list(pool.map(run, SCENARIOS))
    rows, done = [row for row, _ in results], sum((done for _, done in results), Counter())

    page = Page("live_faults", "Live collection under faults")
    page.text(f"""
        A collector runs in a process of its own, with its loader, against fake servers that post
        {POSTS_A_SECOND} real texts a second in real time. A quarter are given the tracked keyword.
        Windows last 2 or 4 seconds, so each run also hands over and swaps keywords dozens of times.
        Waits before retries are cut to a fiftieth, and X's allowance for late posts to a tenth.
        A fault comes every few seconds, in a seeded
        order, and counts only if it took effect:
        {", ".join(f"{fault} ({done[fault]})" for fault in FAULTS)}.
        The fake X bills each post that it writes, read or not, and again each time that it is
        fetched. The timing of faults is not repeatable, so counts vary from run to run.
    """)
    page.table(rows)
    replayed = [row for row in rows if row["source"] in (SCENARIOS[0], *SCENARIOS[2:4])]
    overspent = sum(row.get("passed the limit") == "yes" for row in rows)
    measures = {
        "faults": ("200", done.total()),
        "posts lost where the platform can replay and money allows": (
            "0",
            sum(row["matching posts"] - row["stored"] for row in replayed),
        ),
        "posts lost outside a recorded gap": ("0", sum(row["lost silently"] for row in rows)),
        "rows doubled": ("0", sum(row["doubled"] for row in rows)),
        "runs that passed their limit": ("0", overspent),
    }
    page.table([{"measure": m, "target": t, "result": r} for m, (t, r) in measures.items()])
    page.save()


if __name__ == "__main__":
    main()
