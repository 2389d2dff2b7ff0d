"""A small workspace with a known result in every table that exports and analyses read."""

from datetime import timedelta

import polars as pl

from tagtide.jobs.topics import add_topic
from tagtide.posts import as_posts
from tests.files.samples import NOON

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
X_ID = "1380128253132800001"
BLUESKY_ID = "at://did:plc:annsdid/app.bsky.feed.post/1"
# Source, id, days after NOON, author, text. All were tracked, and the last is off topic.
POSTS = [
    ("x", X_ID, 0, "77", "flood secretword #rain #river"),
    ("bluesky", BLUESKY_ID, 0, "did:plc:annsdid", "=1+1 flood @Ann.bsky.social #rain #river"),
    ("mastodon", "007", 2, "bo@a.example", "flood again #dam https://a.example/1"),
    ("mastodon", "8", 2, "bo@a.example", "flood again #dam https://a.example/2"),
    ("mastodon", "9", 2, "cy@a.example", "@Bo@a.example flood #dam #rain"),
    ("mastodon", "10", 2, "cy@a.example", "lunch #food"),
]
EVENTS = [
    (0, 1, "river rising", "s1", POSTS[:2]),
    (2, 1, "dam", "s2", POSTS[2:4]),
    (2, 2, "rain", "s1", POSTS[4:5]),
]
KEYWORDS = {0: [("flood", 2, 2), ("@ann", 0, 0)], 2: [("flood", 3, 3), ("lunch", 1, 0)]}


def about_floods(texts):
    return ["flood" in text for text in texts]


def fill(workspace):
    add_topic(workspace, "floods", function=f"{__name__}:about_floods")
    posts = as_posts(
        pl.DataFrame(
            [(source, id_, NOON + days * DAY, *rest) for source, id_, days, *rest in POSTS],
            ["source", "id", "created_at", "author", "text"],
            orient="row",
        )
    )
    with workspace.store.write() as session:

        def insert(table, rows, **shared):
            scope = {"run": "live"} | ({} if table == "gaps" else {"topic": "floods"})
            session.insert(table, pl.DataFrame([scope | shared | row for row in rows]))

        session.insert("posts", posts)
        insert("matches", map(_match, posts.iter_rows(named=True)), chance=1.0)
        for days, keywords in KEYWORDS.items():
            _insert_window(insert, NOON + days * DAY, keywords)
        for days, *event in EVENTS:
            _insert_event(insert, (NOON + days * DAY).date(), *event)
        gap = {"source": "x", "cause": "dropped", "gap_start": NOON, "gap_end": NOON + HOUR}
        insert("gaps", [{"refilled": True}, {"refilled": False}], **gap)
    return workspace


def _match(post):
    return {
        "window_start": post["created_at"],
        "created_at": post["created_at"],
        "source": post["source"],
        "post_id": post["id"],
        "keywords": [word for word in ("flood", "lunch", "@ann") if word in post["text"].lower()],
        "on_topic": "flood" in post["text"],
    }


def _insert_window(insert, start, keywords):
    span = {"window_start": start, "window_end": start + HOUR, "budget": 4}
    rows = [
        {"keyword": word, "rank": rank, "actual_posts": posts, "actual_on_topic": on_topic}
        for rank, (word, posts, on_topic) in enumerate(keywords, 1)
    ]
    tracked, on_topic = (sum(keyword[place] for keyword in keywords) for place in (1, 2))
    recall = on_topic / (on_topic + 2)
    insert("keywords", rows, window_start=start)
    insert(
        "selections", [span], method="atm", max_keywords=2, chosen_for=start, detail="{}", rules=""
    )
    counts = {"tracked": tracked, "on_topic": on_topic, "sampled": 9, "sampled_on_topic": 1}
    estimates = {"recall": recall, "recall_low": 0.1, "recall_high": recall + 0.1}
    estimates |= {"lost_to_keywords": 1 - recall, "lost_to_budget": 0.0, "lost_to_outages": 0.0}
    estimates |= {"estimated_missed": 2.0, "sample_weight": 2.0}
    insert("windows", [span | counts | estimates], keywords=2, topic_version=1, evidence="")


def _insert_event(insert, day, event, label, story, posts):
    shared = {"day": day, "event": event}
    named = {"label": label, "story": story, "size": len(posts), "status": "new"}
    numbers = dict.fromkeys(("texts", "volume", "growth", "strength"), 1) | {"rank": event}
    lists = {name: [] for name in ("tags", "words", "curve", "sub_events", "terms")}
    insert("events", [named | numbers | lists], **shared, at_least=False)
    insert("stories", [named], **shared, related=[])
    insert("event_posts", [{"source": p[0], "post_id": p[1]} for p in posts], **shared)
