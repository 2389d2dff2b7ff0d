"""Invented posts in each platform's shape."""

import json
from datetime import UTC, datetime

NOON = datetime(2021, 4, 8, 12, tzinfo=UTC)
ISO = "2021-04-08T12:00:00.000Z"
TWITTER = "Thu Apr 08 12:00:00 +0000 2021"
POSTS = "app.bsky.feed.post"
V2 = "network.bsky.jetstream.subscribeEvents"


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def tweet(number, text="hello", tags=(), **more):
    return {
        "id": number,
        "id_str": str(number),
        "created_at": TWITTER,
        "text": text,
        "entities": {"hashtags": [{"text": tag} for tag in tags]},
        "user": {"id_str": "7", "screen_name": "ann"},
        **more,
    }


def delete_notice(number):
    return {"delete": {"status": {"id": number, "id_str": str(number)}}}


def commit(rkey, operation="create", did="did:plc:a", second=0, **record):
    body = {"operation": operation, "collection": POSTS, "rkey": rkey}
    body |= {"record": {"text": "", **record}} if operation != "delete" else {}
    time_us = int(NOON.timestamp() + second) * 10**6
    return {"did": did, "time_us": time_us, "kind": "commit", "commit": body}


def account(did, status, second=0):
    event = commit("", did=did, second=second)
    del event["commit"]
    return event | {"kind": "account", "account": {"active": False, "status": status}}


def status(number, content="<p>hi</p>", uri=None, **more):
    return {
        "id": str(number),
        "uri": uri or f"https://a.example/statuses/{number}",
        "created_at": ISO,
        "visibility": "public",
        "content": content,
        "account": {"acct": "ann"},
        "tags": [],
        **more,
    }
