"""Invented rows for every table that the report reads, with no flow run."""

import random
from dataclasses import asdict
from datetime import date, timedelta
from math import sin

import polars as pl

from tagtide.sampling.intervals import Tally
from tagtide.windows import Window

FIRST_DAY = date(2026, 3, 1)
HOUR = timedelta(hours=1)


def store(workspace, **tables):
    with workspace.store.write() as session:
        for table, rows in tables.items():
            if rows:
                session.insert(table, pl.DataFrame(rows, infer_schema_length=None))


def start_of(day=0, zone="UTC"):
    return Window.of_day(FIRST_DAY + timedelta(day), zone).start


def window(start, topic="floods", on_topic=80, missed=20, **columns):
    """With `missed=None`, recall is not known."""
    row = {
        "run": "live", "topic": topic, "window_start": start, "window_end": start + HOUR,
        "keywords": 2, "budget": None, "tracked": 2 * on_topic, "on_topic": on_topic,
        "sampled": 100, "sampled_on_topic": 10, "evidence": "", "note": "There was no sample.",
    }  # fmt: skip
    recall = {} if missed is None else asdict(Tally(on_topic, missed, 0, 0, 10, True).as_recall())
    return row | recall | columns


def hours(count=24, day=0, **columns):
    return [window(start_of(day) + hour * HOUR, **columns) for hour in range(count)]


def gap(start, length, refilled=False, cause="The connection dropped."):
    return {
        "run": "live", "source": "bluesky", "gap_start": start, "gap_end": start + length,
        "cause": cause, "missed": None, "refilled": refilled,
    }  # fmt: skip


def keyword(start, word, on_topic, topic="floods"):
    return {
        "run": "live", "topic": topic, "window_start": start, "keyword": word, "rank": 1,
        "actual_posts": 2 * on_topic, "actual_on_topic": on_topic,
    }  # fmt: skip


def post(number, text, day=0, **columns):
    return {
        "source": "bluesky", "id": str(number), "text": text, "tags": [], "url": None,
        "created_at": start_of(day) + timedelta(minutes=number % 1440), "is_imported": False,
    } | columns  # fmt: skip


class Days:
    """Collects events, and stores them with their posts, stories and days."""

    def __init__(self):
        self.tables = {name: [] for name in ("events", "stories", "posts", "event_posts")}
        self.days = {}

    def day(self, day=0, topic="floods", **columns):
        scope = {"run": "live", "topic": topic, "day": FIRST_DAY + timedelta(day)}
        row = {
            "method": "auto", "posts": 0, "tagged": 0, "placed": 0, "events": 0, "volume": 0.0,
            "at_least": False, "incomplete": False, "evidence": "",
        }  # fmt: skip
        totals = self.days.setdefault((day, topic), scope | row)
        totals.update(columns)
        return scope, totals

    def event(self, label, size=100, day=0, topic="floods", posts=(), **columns):
        scope, totals = self.day(day, topic)
        for column, amount in (("events", 1), ("posts", size), ("placed", size)):
            totals[column] += amount
        scope |= {"event": totals["events"]}
        event = scope | {
            "rank": totals["events"], "label": label, "size": size, "texts": size,
            "authors": size // 2, "tags": [], "words": [], "volume": float(size), "at_least": False,
            "growth": 1.0, "curve": [size / 24] * 24, "sub_events": [], "strength": 1.0,
            "terms": [{"term": label, "weight": 1.0}], "story": label, "status": "new",
            "usual": None,
        } | columns  # fmt: skip
        self.tables["events"].append(event)
        self.story(event["story"], label, event["status"], day, topic, scope["event"], size)
        self.tables["posts"] += posts
        self.tables["event_posts"] += [
            scope | {"source": "bluesky", "post_id": member["id"], "example": n if n <= 3 else None}
            for n, member in enumerate(posts, 1)
        ]
        return self

    def story(self, story, label, status, day, topic="floods", event=None, size=0, related=()):
        if story:
            row = {"story": story, "label": label, "status": status, "related": list(related)}
            self.tables["stories"].append(
                self.day(day, topic)[0] | row | {"event": event, "size": size}
            )
        return self

    def store(self, workspace):
        store(workspace, days=list(self.days.values()), **self.tables)


def busy(workspace, days, topics, keywords=20, events=30, posts_an_event=12):
    """Hourly windows with a budget, changing keywords, outages, and stories that come and go."""
    chance, found = random.Random(0), Days()
    windows, tracked = [], []
    for topic in (f"topic{number}" for number in range(topics)):
        for hour in range(24 * days):
            start, posts = start_of() + hour * HOUR, round(140 + 90 * sin(hour / 3.8))
            windows.append(window(start, topic, posts, chance.randrange(20, 90), budget=480))
            tracked += [
                keyword(start, f"word{word}", chance.randrange(40), topic)
                for word in range(hour // 60, hour // 60 + keywords)
            ]
        for day, rank in ((day, rank) for day in range(days) for rank in range(events)):
            story, age = divmod(day + rank, 6)
            tags = [f"{topic}story{rank}", *(f"tag{number}" for number in range(10))]
            members = [
                post(
                    len(found.tables["posts"]) + number,
                    "Roads are closed and the river is still rising near the old bridge. " * 2,
                    day,
                    tags=[tags[0], *chance.sample(tags[1:], 3)],
                    url="https://example.org/post",
                )
                for number in range(posts_an_event)
            ]
            size = 2_000 // (rank + 1) // (age + 1) + 3
            found.event(
                f"Story {rank}.{story} of {topic}", size, day, topic, members,
                status="continuing" if age and day else "new", tags=tags[:4], words=["river"],
                curve=[size / 24 * (1 + sin(hour / 3.8)) for hour in range(24)],
                sub_events=[{"tags": tags[:2], "size": size // 3}],
            )  # fmt: skip
    gaps = [gap(start_of(day) + 5 * HOUR, 2 * HOUR, day % 2 == 1) for day in range(0, days, 5)]
    store(workspace, windows=windows, keywords=tracked, gaps=gaps)
    found.store(workspace)
