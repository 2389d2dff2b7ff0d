"""A generated stream in which stories break and fade. No post, author or place in it is real."""

import random
import re
import tomllib
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from typing import Any

import polars as pl

from tagtide.posts import as_posts

RUN, TOPIC = "demo", "demo-emergencies"
START = datetime(2026, 3, 10, tzinfo=UTC)
HOURS = 48
_CHATTER_AN_HOUR = 700
_PLACES_OF_THE_PAST = ("Eastmere", "Dunwick", "Low Fell", "Marrow Creek", "Saltby", "Thornhaven")


class _Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.script = tomllib.loads(files(__name__).joinpath("script.toml").read_text("utf-8"))

    def post(self, lines: list[str], place: str, tags: list[str], tagged: float) -> str:
        choice = self.random.choice
        line = re.sub(r"\((.*?)\)", lambda pick: choice(pick[1].split("|")), choice(lines))
        text = line.format(place=place, n=self.random.randint(2, 90))
        if self.random.random() < 0.25:
            text = f"{choice(self.script['openers'])}{text}.{choice(self.script['closers'])}"
        if tags and self.random.random() < tagged:
            weights = [1 / rank for rank in range(1, len(tags) + 1)]
            picked = self.random.choices(tags, weights, k=self.random.randint(1, 3))
            text += "".join(f" #{tag}" for tag in dict.fromkeys(picked))
        return text

    def chatter(self) -> str:
        tag = self.random.choice(self.script["chatter_tags"])
        return self.post(self.script["chatter"], "", [tag], tagged=0.1)

    def about(self, story: dict[str, Any]) -> str:
        lines = self.script["kinds"][story["kind"]]["lines"]
        return self.post(lines, story["place"], story["tags"], tagged=0.55)


def demo_stream(seed: int = 0, scale: float = 1.0) -> pl.DataFrame:
    """Two days of posts. `scale` multiplies their number."""
    writer = _Writer(seed)
    rows = []
    for hour in range(HOURS):
        daylight = 0.55 + 0.45 * (1 - abs((hour - 3) % 24 - 12) / 12)
        texts = [writer.chatter() for _ in range(round(scale * _CHATTER_AN_HOUR * daylight))]
        for story in writer.script["stories"]:
            age = hour - story["starts"]
            strength = min((age + 1) / 3, 0.5 ** ((age - 2) / story["half_life"]))
            texts += [writer.about(story) for _ in range(round(scale * story["peak"] * strength))]
        rows += [
            (START + timedelta(hours=hour, seconds=writer.random.randrange(3600)), text)
            for text in texts
        ]
    posts = pl.DataFrame(sorted(rows), schema=["created_at", "text"], orient="row")
    authors = [f"user{writer.random.randrange(20_000)}" for _ in rows]
    return as_posts(
        posts.with_row_index("id", 1).with_columns(
            source=pl.lit(f"demo-{seed}"), lang=pl.lit("en"), author=pl.Series(authors)
        )
    )


def demo_examples(count: int = 1_500) -> pl.DataFrame:
    """Labelled posts about other places, so that the topic knows no story of the stream by name."""
    writer = _Writer(-1)
    kinds = list(writer.script["kinds"].values())
    rows = [(writer.chatter(), False) for _ in range(count // 2)]
    while len(rows) < count:
        kind, place = writer.random.choice(kinds), writer.random.choice(_PLACES_OF_THE_PAST)
        rows.append((writer.post(kind["lines"], place, [], 0), kind["is_emergency"]))
    return pl.DataFrame(rows, schema=["text", "on_topic"], orient="row")
