"""A Jetstream v2 server.

    with FakeJetstream() as bluesky:
        bluesky.add(spread(texts, start, end))  # then: source add bluesky --url bluesky.url

`python -m tests.fakes.jetstream` serves made-up posts, and prints its address.
"""

import contextlib
import json
import logging
import re
import time
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode
from websockets.protocol import State
from websockets.sync.server import serve

from tagtide.windows import EPOCH
from tests.fakes.timeline import Served, Timeline, iso, made_up, now, seconds, spread

METHOD = "network.bsky.jetstream.subscribeEvents"
POSTS = "app.bsky.feed.post"
CID = "bafyreihbj6kvkrgvqrsjvvc2tahkzqn4nrvnwbgdwjtmngfnhqfpjxcfxq"
QUIET = logging.Logger("fake", logging.CRITICAL)


def message(kind, **payload):
    return json.dumps({"$type": "message", "payload": {"$type": f"{METHOD}#{kind}", **payload}})


def record(text, moment, lang="en", **more):
    facets = [
        {
            "index": {
                "byteStart": len(text[: tag.start()].encode()),
                "byteEnd": len(text[: tag.end()].encode()),
            },
            "features": [{"$type": "app.bsky.richtext.facet#tag", "tag": tag[1]}],
        }
        for tag in re.finditer(r"#(\w+)", text)
    ]
    made = {"$type": POSTS, "text": text, "createdAt": iso(moment), "langs": [lang or "en"], **more}
    return made | ({"facets": facets} if facets else {})


class FakeJetstream(Served):
    """Servers with different `first_seq`s that are given the same posts act as two instances."""

    def __init__(self, first_seq=1, replay=timedelta(hours=36), skew=timedelta(0)):
        super().__init__()
        self.first_seq, self.replay, self.skew = first_seq, replay, skew
        self.timeline = Timeline()
        self.omits_posts = False
        self.queries = []
        self.server = serve(
            self._stream,
            "127.0.0.1",
            0,
            process_request=self._check,
            select_subprotocol=lambda _, offered: next(iter(offered), None),
            compression=None,
            close_timeout=0.1,
            logger=QUIET,
        )
        self.url = f"ws://127.0.0.1:{self.server.socket.getsockname()[1]}"

    def add(self, posts):
        """Append `text` and `created_at` (and `lang`, `author` if there), and give their ids."""
        ids = []
        for post in posts.iter_rows(named=True):
            number, moment = len(self.timeline.events), post["created_at"]
            did = post.get("author") or f"did:plc:{number % 997:024}"
            ids.append(f"at://{did}/{POSTS}/{number:013}")
            self.commit("create", ids[-1], moment, record(post["text"], moment, post.get("lang")))
        return ids

    def commit(self, operation, uri, moment, content=None):
        did, collection, rkey = uri.removeprefix("at://").split("/")
        body = {"record": content, "cid": CID} if content else {}
        names = {"did": did, "collection": collection, "rkey": rkey, "rev": "3l3qo2vutsw2b"}
        self._event("commit", moment, operation=operation, **names, **body)

    def take_down(self, did, moment):
        account = {"seq": 1, "did": did, "time": iso(moment), "active": False}
        self._event("account", moment, did=did, account=account | {"status": "takendown"})

    def identity(self, moment):
        did = "did:plc:" + "a" * 24
        self._event(
            "identity", moment, did=did, identity={"seq": 1, "did": did, "time": iso(moment)}
        )

    def raw(self, text, moment):
        self.timeline.append(moment, Frame(Opcode.TEXT, text.encode()).serialize(mask=False))

    def _event(self, kind, moment, **payload):
        moment, seq = moment + self.skew, self.first_seq + len(self.timeline.events)
        self.raw(message(kind, seq=seq, time=iso(moment), **payload), moment)

    def _check(self, connection, request):
        address = urlsplit(request.path)
        query = parse_qs(address.query)
        self.queries.append(query)
        if self.refusals:
            return connection.respond(self.refusals.pop(0), "{}")
        if address.path != f"/xrpc/{METHOD}":
            return connection.respond(404, "{}")
        if query.keys() - {"collections", "cursor", "kinds", "dids"}:
            return connection.respond(400, '{"error":"InvalidRequest"}')
        oldest, cursor = self.timeline.index(now() - self.replay), int(query.get("cursor", [0])[0])
        connection.place, connection.info = self.timeline.due(), None
        if cursor >= 10**15:
            moment = EPOCH + timedelta(microseconds=cursor)
            connection.place = min(connection.place, max(oldest, self.timeline.index(moment)))
            connection.info = "OutdatedCursor" if moment < now() - self.replay else None
        elif cursor > self.first_seq + connection.place:
            connection.info = "FutureCursor"
        elif cursor and max(0, cursor - self.first_seq) < oldest:
            return connection.respond(400, '{"error":"CursorTooOld"}')
        elif cursor:
            connection.place = max(0, cursor - self.first_seq)
        return None

    def _stream(self, connection):
        def is_open():
            return self.is_running and connection.state is State.OPEN

        with self.streaming(connection.socket), contextlib.suppress(ConnectionClosed, OSError):
            if connection.info:
                connection.send(message("info", name=connection.info))
            for frames in self.timeline.follow(connection.place, is_open):
                sent = [f for f in frames if not (self.omits_posts and POSTS.encode() in f)]
                if sent and connection.socket not in self.stalled:
                    # Frames are built ahead, so that the server is never the slower side.
                    with connection.protocol_mutex:
                        connection.socket.sendall(b"".join(sent))


if __name__ == "__main__":
    with FakeJetstream() as fake:
        fake.add(spread(made_up(72_000), now() - seconds(3600), now() + seconds(3600)))
        print(fake.url, flush=True)
        time.sleep(3600)
