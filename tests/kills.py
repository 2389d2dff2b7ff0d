"""Killing runs at random points while a reader watches. The benchmark does it a hundred times."""

import multiprocessing
import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import polars as pl

from tagtide.chance import lottery
from tagtide.flows import launch
from tagtide.jobs.erasure import forget
from tagtide.jobs.topics import add_topic
from tagtide.settings import Settings
from tagtide.sources.recording import Recording
from tagtide.store.posts import without_erased
from tagtide.workspace import Workspace
from tests.support import rows, small_stream, snapshot

# Each must be zero at every moment.
WRONG_ANSWERS = """select
    (select count(*) - count(distinct (source, id)) from posts),
    (select count(*) - count(distinct (run, post_id)) from samples),
    (select count(*) - count(distinct (run, topic, post_id)) from matches),
    (select count(*) from samples where post_id not in (select id from posts)),
    (select count(*) from matches where post_id not in (select id from posts)),
    (select count(*) from event_posts where post_id not in (select id from posts)),
    (select count(*) from keywords anti join selections using (run, topic, window_start)),
    (select count(*) from windows as w where tracked <>
        (select count(*) from matches as m where m.window_start = w.window_start)),
    (select count(*) from days as d where events <>
        (select count(*) from events as e where (e.run, e.topic, e.day) = (d.run, d.topic, d.day)))
"""


def play(workspace):
    with workspace.store.read() as session:
        recording = Recording(without_erased(session, small_stream()))
    settings = Settings(window="12h", sampling={"rate": 0.3}, tracking={"budget": 40})
    launch.replay(workspace, recording, "quakes", settings=settings, name="trial")


def erase(workspace):
    """The post is sampled and never tracked, so the windows' counts stay true."""
    stream = small_stream()
    sampled = stream.filter(lottery(stream["id"], "sample") < 0.3)
    post = sampled.filter(pl.col("text").str.contains("socks"))["id"][0]
    forget(workspace, posts=[post], source=stream["source"][0])


COMMANDS = (play, erase, play)


def _run(command, folder, environment, started):
    os.environ.update(environment)
    started.send(True)
    command(Workspace(folder))


def _start(command, workspace):
    """Children fork from a process that has the libraries loaded, so each starts at once."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.kills", "tagtide.flows.replay"])
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_run, args=(command, workspace.root, dict(os.environ), sender))
    child.start()
    receiver.recv()
    return child


def _finish(command, workspace):
    child = _start(command, workspace)
    began = time.monotonic()
    child.join()
    assert child.exitcode == 0
    return time.monotonic() - began


def _new(folder):
    workspace = Workspace(folder).create()
    add_topic(workspace, "quakes", match=["quake", "earthquake", "aftershock"])
    return workspace


def _results(workspace):
    names = [name for (name,) in rows(workspace, "select table_name from duckdb_tables()")]
    # These hold the time of day, or count how often a command was started.
    clocked = {"topics", "tombstones", "post_keys", "runs"}
    return snapshot(workspace, [name for name in names if name not in clocked])


def kill_runs(folder, kills, seed=0):
    """Gives how many queries were answered meanwhile. Any wrong answer or table is an error."""
    unbroken = _new(folder / "unbroken")
    lengths = [_finish(command, unbroken) for command in COMMANDS]
    expected, chance, answers = _results(unbroken), random.Random(seed), []
    while kills > 0:
        workspace, done = _new(folder / f"killed-{uuid4().hex}"), threading.Event()

        def read(workspace=workspace, done=done):
            while not done.wait(0.1):
                answers.extend(rows(workspace, WRONG_ANSWERS))

        with ThreadPoolExecutor() as pool:
            reader = pool.submit(read)
            try:
                for command, length in zip(COMMANDS, lengths, strict=True):
                    while kills > 0:
                        child = _start(command, workspace)
                        child.join(chance.uniform(0.05, 1) * length)
                        child.kill()
                        child.join()
                        assert child.exitcode in (0, -signal.SIGKILL)
                        kills -= child.exitcode != 0
                        if child.exitcode == 0 or chance.random() < 0.4:
                            break
                    _finish(command, workspace)
            finally:
                done.set()
            reader.result()
        differing = [name for name, found in _results(workspace).items() if found != expected[name]]
        assert differing == [], differing
    assert not any(map(any, answers))
    return len(answers)
