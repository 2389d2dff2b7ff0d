"""What the fake servers share: posts that appear at their own times, and a port to serve on."""

import bisect
import contextlib
import random
import socket
import threading
import time
from datetime import UTC, datetime, timedelta

import polars as pl

WORDS = ("river", "bridge", "match", "goal", "rain", "coffee", "train", "music", "garden", "film")


def now():
    return datetime.now(UTC)


def iso(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def spread(texts, start, end):
    """The texts as posts, evenly spaced from `start` up to `end`."""
    texts = list(texts)
    times = [start + (end - start) * (n + 0.5) / len(texts) for n in range(len(texts))]
    return pl.DataFrame({"text": texts, "created_at": times})


def made_up(count, seed=0):
    """Numbered texts. Every fifth says flood, and every tenth has it as a tag."""
    choose = random.Random(seed).sample
    extra = {0: " #flood", 5: " flood"}
    return [
        f"the {' '.join(choose(WORDS, 3))}{extra.get(n % 10, '')} n{seed}x{n}" for n in range(count)
    ]


class Timeline:
    """Events in time order. One whose time is still to come stays hidden until then."""

    def __init__(self):
        self.times, self.events = [], []
        self.guard = threading.RLock()
        """While it is held, no stream moves on."""
        self._places = {}

    def append(self, moment, event):
        self.events.append(event)
        self.times.append(max(moment, self.times[-1]) if self.times else moment)

    def due(self):
        with self.guard:
            return bisect.bisect_right(self.times, now())

    def index(self, moment):
        return bisect.bisect_left(self.times, moment)

    def follow(self, place, is_open):
        """Yield each batch of events as it falls due, and an empty one while none does."""
        follower = object()
        try:
            while is_open():
                self._places[follower], end = place, min(self.due(), place + 1000)
                if end <= place:
                    time.sleep(0.02)
                yield self.events[place:end]
                place = max(place, end)
        finally:
            self._places.pop(follower, None)

    def flush(self):
        """Wait until every open stream has dealt with what is due, however slow its thread."""
        due = self.due()
        while any(place < due for place in list(self._places.values())):
            time.sleep(0.005)


class Served:
    """A context manager around a server that has `serve_forever` and `shutdown`."""

    def __init__(self):
        self.is_running = True
        self.sockets = set()
        self.refusals = []
        """HTTP answers for the next connections, one each."""
        self.stalled = set()

    def __enter__(self):
        threading.Thread(target=self.serve, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.is_running = False
        self.drop()
        self.server.shutdown()

    def serve(self):
        self.server.serve_forever()

    def drop(self):
        """Cut every open stream with no goodbye."""
        for each in list(self.sockets):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def stall(self):
        """Leave every open stream open, and send nothing more on it."""
        self.stalled |= self.sockets

    @contextlib.contextmanager
    def streaming(self, connection):
        self.sockets.add(connection)
        try:
            yield
        finally:
            self.sockets.discard(connection)


def seconds(count):
    return timedelta(seconds=count)
