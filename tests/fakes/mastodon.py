"""A Mastodon server: its timelines on one port, and its stream on another."""

import contextlib
import html
import json
import re
import threading
import time

from websockets.exceptions import ConnectionClosed
from websockets.protocol import State
from websockets.sync.server import serve

from tests.fakes.jetstream import QUIET
from tests.fakes.timeline import Served, Timeline, iso, now
from tests.fakes.web import Server

TOKEN = "fake-user-token"


def normalised(tag):
    return tag.lower().translate(str.maketrans("ãçé", "ace"))


class FakeMastodon(Served):
    def __init__(self, switched_off=()):
        """`switched_off` holds pairs such as ("live_feeds", "remote")."""
        super().__init__()
        self.switched_off, self.timeline = set(switched_off), Timeline()
        self.statuses, self.timeline_refusals, self.subscriptions = {}, [], []
        self.subscription_refusals, self.pages = [], []
        self.web = Server(self._answer)
        self.url = self.web.url
        self.server = serve(
            self._stream,
            "127.0.0.1",
            0,
            process_request=self._check,
            close_timeout=0.1,
            logger=QUIET,
        )
        self.stream_url = f"ws://127.0.0.1:{self.server.socket.getsockname()[1]}"

    def serve(self):
        threading.Thread(target=self.web.serve_forever, daemon=True).start()
        super().serve()

    def __exit__(self, *_):
        super().__exit__()
        self.web.shutdown()

    def add(self, posts, is_reply=False):
        """Append `text` and `created_at`, and give the posts' ids. Replies skip the public feed."""
        ids = []
        for text, moment in posts.select("text", "created_at").iter_rows():
            ids.append(str(int(moment.timestamp() * 1000) << 16 | len(self.statuses) % 2**16))
            self.statuses[ids[-1]] = status = self._status(ids[-1], text, moment, is_reply)
            self.timeline.append(moment, ("update", status, json.dumps(status)))
        return ids

    def edit(self, id_, text, announce=True):
        status = self.statuses[id_]
        status["content"] = f"<p>{text}</p>"
        if announce:
            self.timeline.append(now(), ("status.update", status, json.dumps(status)))
            self.timeline.flush()

    def delete(self, id_, announce=True):
        status = self.statuses.pop(id_)
        if announce:
            self.timeline.append(now(), ("delete", status, id_))
            self.timeline.flush()

    def _status(self, id_, text, moment, is_reply):
        tags = re.findall(r"(?<![&\w])#(\w+)", text)
        linked = re.sub(r"#(\w+)", r'<a rel="tag">#<span>\1</span></a>', html.escape(text, False))
        return {
            "id": id_,
            "uri": f"https://social.example/users/u/statuses/{id_}",
            "created_at": iso(moment),
            "language": "en",
            "visibility": "public",
            "spoiler_text": "",
            "content": f"<p>{linked}</p>",
            "tags": [{"name": normalised(tag), "url": "https://social.example"} for tag in tags],
            "reblog": None,
            "in_reply_to_id": "1" if is_reply else None,
            "account": {"id": "5", "acct": "u", "bot": False},
        }

    def _carries(self, stream, status):
        if stream[0] == "hashtag":
            return any(tag["name"] == stream[1] for tag in status["tags"])
        origin = "local" if stream[0] == "public:local" else "remote"
        return not status["in_reply_to_id"] and ("live_feeds", origin) not in self.switched_off

    def _answer(self, request):
        if request.route in ("/api/v1/instance", "/api/v2/instance"):
            access = {
                feeds: {
                    origin: "disabled" if (feeds, origin) in self.switched_off else "public"
                    for origin in ("local", "remote")
                }
                for feeds in ("live_feeds", "hashtag_feeds")
            }
            configuration = {"urls": {"streaming": self.stream_url}, "timelines_access": access}
            urls = {"streaming_api": self.stream_url}
            about = {"version": "4.5.0", "api_versions": {"mastodon": 7}, "urls": urls}
            return 200, about | {"configuration": configuration}
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"error": "The access token is invalid"}
        if request.route == "/api/v1/statuses":
            return 200, [self.statuses[i] for i in request.lists["id[]"] if i in self.statuses]
        if self.timeline_refusals and (status := self.timeline_refusals.pop(0)):
            return status, {}, {"X-RateLimit-Reset": iso(now())}
        name = request.route.removeprefix("/api/v1/timelines/")
        public = "public:local" if request.query.get("local") else "public"
        stream = ("hashtag", normalised(name[4:])) if name.startswith("tag/") else (public,)
        after, size = int(request.query.get("min_id", 0)), int(request.query.get("limit", 20))
        found = [
            status
            for event, status, _ in self.timeline.events[: self.timeline.due()]
            if event == "update" and int(status["id"]) > after and status["id"] in self.statuses
            if self._carries(stream, status)
        ]
        self.pages.append((name, after))
        return 200, (found[: min(size, 40)] if after else found[-size:])[::-1]

    def _check(self, connection, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return connection.respond(401, "Invalid access token")
        connection.place = self.timeline.due()
        return connection.respond(self.refusals.pop(0), "") if self.refusals else None

    def _stream(self, connection):
        streams = set()

        def is_open():
            return self.is_running and connection.state is State.OPEN

        with self.streaming(connection.socket), contextlib.suppress(ConnectionClosed):
            for events in self.timeline.follow(connection.place, is_open):
                with contextlib.suppress(TimeoutError):
                    while order := json.loads(connection.recv(0)):
                        stream = tuple(filter(None, (order["stream"], order.get("tag"))))
                        if self.subscription_refusals:
                            connection.send(json.dumps(self.subscription_refusals.pop(0)))
                            continue
                        stream = (*stream[:1], *map(normalised, stream[1:]))
                        (streams.add if order["type"] == "subscribe" else streams.discard)(stream)
                        self.subscriptions.append(sorted(streams))
                if connection.socket in self.stalled:
                    break
                for event, status, payload in events:
                    for stream in sorted(streams):
                        if self._carries(stream, status):
                            frame = {"stream": stream, "event": event, "payload": payload}
                            connection.send(json.dumps(frame))
            if connection.socket in self.stalled:
                # Holding the library's lock stops its answers to pings as well.
                with connection.protocol_mutex:
                    while self.is_running:
                        time.sleep(0.02)
