"""Made-up posts about a few known events."""

import random
from datetime import UTC, datetime, timedelta

import polars as pl

START = datetime(2024, 3, 1, tzinfo=UTC)
# Each has a name, the kind of thing that happened, a hashtag, and things that are said of it.
EVENTS = {
    "flood": (
        "Alderton",
        "flood",
        "#AldertonFlood",
        "river sandbags levee rain boats basement mud",
    ),
    "quake": ("Brisca", "earthquake", "#PrayForBrisca", "rubble tremor cracks tents dust collapse"),
    "strike": ("Corvo", "strike", "#CorvoStrike", "union wages picket dockers talks cargo shifts"),
    "final": ("Dunmere", "final", "#DunmereCup", "goal penalty keeper trophy referee striker fans"),
}


def about(event, count, seed=0):
    (name, kind, tag, said), chance = EVENTS[event], random.Random(f"{event}{seed}")
    texts = []
    for _ in range(count):
        first, second = chance.sample(said.split(), 2)
        ending = f" #breaking {tag}" if chance.random() < 0.4 else ""
        texts.append(f"The {first} and the {second} at the {name} {kind}, {_word(chance)}{ending}")
    return pl.DataFrame({"text": texts, "event": event})


def chatter(count, seed=0):
    chance = random.Random(seed)
    texts = [
        " ".join(_word(chance) for _ in range(7)) + " #breaking" * (n % 3 == 0)
        for n in range(count)
    ]
    return pl.DataFrame({"text": texts, "event": None}, {"text": pl.String, "event": pl.String})


def _word(chance):
    return "".join(chance.choice("bdfgklmnprtvz") + chance.choice("aiou") for _ in range(2)) + "x"


def mixed(others=0, seed=0, **counts):
    posts = [about(event, count, seed) for event, count in counts.items()]
    return pl.concat([*posts, chatter(others, seed)]).sample(fraction=1, shuffle=True, seed=seed)


def on_day(day, posts):
    """Spread posts evenly over a day, counted from `START`, and give them ids."""
    times = [START + timedelta(day + (n + 0.5) / len(posts)) for n in range(len(posts))]
    ids = [f"{day}-{n}" for n in range(len(posts))]
    return posts.with_columns(id=pl.Series(ids), created_at=pl.Series(times))
