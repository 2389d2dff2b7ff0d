from datetime import date, timedelta

import polars as pl

from tagtide.events.stories import link_stories


def link(*days):
    """Each day maps an event's words to its size."""
    dates = [date(2024, 3, 1) + timedelta(n) for n in range(len(days))]
    rows = [
        {"day": day, "event": number, "label": words, "size": size, "volume": size}
        | {"strength": size, "terms": [{"term": word, "weight": 1.0} for word in words.split()]}
        for day, events in zip(dates, days, strict=True)
        for number, (words, size) in enumerate(events.items(), 1)
    ]
    return link_stories(dates, pl.DataFrame(rows))


def test_a_story_continues_fades_and_comes_back_within_a_week():
    flood = {"alderton flood": 5}
    linked = link(flood, {"alderton flood levee": 9}, {}, {}, flood, *[{}] * 9, flood)
    assert linked["status"].to_list() == [
        "new",
        "continuing",
        "faded",
        "continuing",
        "faded",
        "new",
    ]
    assert linked["story"].rle_id().to_list() == [0, 0, 0, 0, 0, 1]


def test_stories_merge_and_split():
    linked = link({"a b": 9, "c d": 5}, {"a b c d": 9}, {"a b": 7, "c d": 4})
    first, second = linked["story"][:2]
    assert linked["story", "status", "related", "event"].rows()[2:4] == [
        (first, "merged", [second], 1),
        (second, "merged", [first], None),
    ]
    assert linked.tail(2).sort("event")["status", "related"].rows() == [
        ("continuing", []),
        ("split", [first]),
    ]


def test_the_unusual_ranks_above_the_everyday():
    usual = [{"weather forecast": 100, "traffic jam": 50}] * 7
    last = link(*usual, {"traffic jam": 300, "weather forecast": 105, "zoo escape": 8}).tail(3)
    assert last["label", "rank", "usual"].rows() == [
        ("traffic jam", 1, 50),
        ("zoo escape", 2, 0),
        ("weather forecast", 3, 100),
    ]


def test_a_weekly_habit_is_not_unusual():
    week = [{"monday motivation": 60}, *[{}] * 6]
    last = link(*week, *week, {"monday motivation": 60, "zoo escape": 8}).tail(2)
    assert last["label"].to_list() == ["zoo escape", "monday motivation"]


def test_later_days_change_no_earlier_row():
    days = [{"a b": 9, "c d": 5}, {"a b c": 9, "e f": 3}, {"e f": 7, "c d": 4}]
    before = link(*days[:2])
    assert link(*days).head(len(before)).equals(before)
