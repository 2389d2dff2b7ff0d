"""Plans, windows and threads for running the collector without Prefect."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta

import polars as pl

from tagtide.collector import collected_until
from tagtide.collector.running import collect
from tagtide.jobs.topics import add_topic, topic_names
from tagtide.keywords import Selection
from tagtide.plan import Plan, TopicPlan, publish
from tagtide.settings import Sampling
from tagtide.sources import feed, mastodon, socket
from tagtide.sources.x import stream
from tagtide.sources.x.ledger import Ledger
from tagtide.windows import Window
from tests.fakes.timeline import now, spread

HOUR = timedelta(hours=1)
_STARTED = now()


def hurry(set_value=setattr):
    """Run every wait before a retry fifty times as fast."""
    set_value(feed, "SECOND", 0.02)
    set_value(feed, "READ_SECONDS", 0.08)
    set_value(mastodon, "LAG", timedelta(seconds=0.3))


def lose_patience(set_value=setattr):
    """Notice a stall quickly. A busy machine looks like one, so only tests of stalls do this."""
    set_value(stream, "SILENCE_SECONDS", 1)
    set_value(socket, "DEAD_SECONDS", 2)
    set_value(mastodon, "SILENCE_SECONDS", 6)


def hours_ago(count):
    return Window.containing(now(), HOUR).shifted(-count)


def follow(workspace, window, keywords=("flood",), budget=None, languages=(), **sampling):
    """Publish a plan for the topic `floods`, which accepts the posts that say flood."""
    if "floods" not in topic_names(workspace):
        add_topic(workspace, "floods", match=["flood"])
    expected = {"expected_posts": 10.0, "expected_on_topic": 5.0}
    frame = pl.DataFrame({"keyword": keywords}, {"keyword": pl.String}).with_columns(**expected)
    topic = TopicPlan(
        topic="floods",
        keywords=list(keywords),
        budget=budget,
        languages=list(languages),
        selection=Selection(frame, 10.0 * len(keywords), 5.0 * len(keywords)).to_dict(),
    )
    times = {"window_start": window.start, "window_end": window.end}
    publish(workspace, Plan(**times, sampling=Sampling(**sampling), topics=[topic]))


def table(workspace, sql):
    with workspace.store.read() as session:
        return session.frame(sql)


def matched(workspace):
    return sorted(table(workspace, "select post_id from matches")["post_id"])


def lost(workspace):
    since_added = "cause not like '%not switched on'"
    return table(workspace, f"from gaps where not refilled and {since_added} order by gap_start")


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.03)


@contextmanager
def collecting(workspace, window):
    """Collect in a thread, which is stopped when the block ends."""
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        run = pool.submit(collect, workspace, window, stop)
        try:
            yield run
        finally:
            stop.set()
            run.result()


def use_x(workspace, fake, starts=None, limit=1000, period="1d", **more):
    starts = starts or now().replace(microsecond=0)
    money = {"limit": limit, "period": period, "starts": starts.isoformat()}
    source = {"kind": "x", "urls": [fake.url], "search_delay": 0.15, **money, **more}
    workspace.change_settings({"source": source})
    ledger = Ledger(workspace.settings().source)
    ledger.begin()
    return ledger


def today():
    """A window of a day or more, far from its edges whenever the tests run."""
    days = (Window.containing(_STARTED, hours * HOUR) for hours in range(24, 200))
    return next(day for day in days if day.start + 6 * HOUR < _STARTED < day.end - HOUR)


def until(moment):
    """A run that ends at the moment, as those within a long window do."""
    return Window(today().start, moment)


def caught_up(workspace):
    moment = now()
    eventually(lambda: (collected_until(workspace) or today().start) > moment)


def post_now(fake, texts, **options):
    with fake.timeline.guard:
        ids = fake.add(spread(texts, now(), now()), **options)
    fake.timeline.flush()
    return ids
