"""X's API v2: rules, both streams, search, counts and batch compliance, with a bill."""

import html
import itertools
import json
import re
import select
import threading
import time
from datetime import datetime, timedelta

from tests.fakes.timeline import Served, Timeline, now
from tests.fakes.web import Server
from tests.fakes.x_rules import compiled, tokens

TOKEN = "AAAA-fake-bearer-token"
PROBLEMS = "https://api.twitter.com/2/problems/"
RATE_LIMITED = (429, {"title": "Too Many Requests", "type": "about:blank", "status": 429})
UNAVAILABLE = (503, {"title": "Service Unavailable", "type": "about:blank", "status": 503})
CAPPED = (429, {"title": "UsageCapExceeded", "type": PROBLEMS + "usage-capped"})
TOO_MANY_CONNECTIONS = (
    429,
    {
        "title": "ConnectionException",
        "connection_issue": "TooManyConnections",
        "type": PROBLEMS + "streaming-connection",
    },
)
DISCONNECT = {
    "title": "operational-disconnect",
    "disconnect_type": "UpstreamOperationalDisconnect",
    "type": PROBLEMS + "operational-disconnect",
}


def stamp(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%S}.{moment.microsecond // 1000:03}Z"


def invalid(message):
    problem = {"title": "Invalid Request", "type": PROBLEMS + "invalid-request"}
    return 400, problem | {"errors": [{"message": message}]}


class FakeX(Served):
    """Bills every post that it writes, read or not, and every time: dearer than X itself."""

    def __init__(self, sample_stream=False, keep_alive=0.1):
        super().__init__()
        self.sample_stream, self.keep_alive = sample_stream, keep_alive
        self.timeline, self.rules, self.gone, self.jobs = Timeline(), {}, {}, {}
        self.posts_billed = self.requests_billed = self.second_connections = 0
        self.exchanges, self.rule_history, self.search_refusals, self.interjections = [], [], [], []
        self.renamed = self.jobs_are_slow = False
        self._numbers, self._guard, self._holder = itertools.count(1), threading.Lock(), None
        self.server = Server(self._answer)
        self.url = self.server.url

    @property
    def bill(self):
        return (self.posts_billed + self.requests_billed) * 0.005

    def add(self, posts, replaces=None, link=""):
        """Append `text` and `created_at`, and give the posts' ids. Rules see into the `link`."""
        ids = []
        for text, moment in posts.select("text", "created_at").iter_rows():
            millis = int(moment.timestamp() * 1000) - 1288834974657
            ids.append(str(millis << 22 | next(self._numbers)))
            history = [*filter(None, [replaces]), ids[-1]]
            post = {"id": ids[-1], "text": text, "lang": "en", "history": history}
            self.timeline.append(moment, post | {"at": moment, "tokens": tokens(f"{text} {link}")})
        return ids

    def add_rule(self, value, tag):
        number = str(next(self._numbers))
        self.rules[number] = {"id": number, "value": value, "tag": tag}
        return self.rules[number]

    def _answer(self, request):
        if request.route.startswith("/files/"):
            return self._file(request)
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"title": "Unauthorized", "type": "about:blank", "status": 401}
        if self.renamed and "tweet.fields" in request.query:
            return invalid("The query parameter [tweet.fields] is not one of [post.fields]")
        routes = {
            "/2/tweets/search/stream/rules": self._rules,
            "/2/tweets/search/stream": self._filtered,
            "/2/tweets/sample/stream": self._sampled,
            "/2/tweets/search/recent": self._search,
            "/2/tweets/counts/recent": self._search,
            "/2/connections/filtered_stream": self._release,
        }
        exchange = [request.command, request.route, request.query, request.body, None]
        self.exchanges.append(exchange)
        exchange[-1] = routes.get(request.route, self._compliance)(request)
        return exchange[-1]

    def _shown(self, post, request):
        tags = [
            {"start": tag.start(), "end": tag.end(), "tag": tag[1]}
            for tag in re.finditer(r"#(\w+)", post["text"])
        ]
        extra = {"created_at": stamp(post["at"]), "author_id": "5", "lang": post["lang"]}
        extra |= {"entities": {"hashtags": tags}} if tags else {}
        asked = request.query.get("tweet.fields", request.query.get("post.fields", "")).split(",")
        return {
            "id": post["id"],
            "text": html.escape(post["text"], quote=False),
            "edit_history_tweet_ids": post["history"],
            **{name: value for name, value in extra.items() if name in asked},
        }

    def _rules(self, request):
        meta = {"sent": stamp(now())}
        if request.command == "GET":
            return 200, {"meta": meta} | ({"data": list(self.rules.values())} if self.rules else {})
        body = json.loads(request.body)
        if "delete" in body:
            self.rules = {k: v for k, v in self.rules.items() if k not in body["delete"]["ids"]}
            self.rule_history.append(sorted(rule["value"] for rule in self.rules.values()))
            return 200, {"meta": meta}
        errors = list(filter(None, map(self._fault_of, body["add"])))
        if errors:
            return 200, {"meta": meta, "errors": errors}
        added = [self.add_rule(rule["value"], rule.get("tag", "")) for rule in body["add"]]
        self.rule_history.append(sorted(rule["value"] for rule in self.rules.values()))
        return 200, {"meta": meta, "data": added}

    def _fault_of(self, rule):
        value = rule["value"]
        if any(held["value"] == value for held in self.rules.values()):
            return {"title": "DuplicateRule", "value": value, "type": PROBLEMS + "duplicate-rules"}
        try:
            compiled(value)
        except ValueError as fault:
            problem = {"title": "UnprocessableEntity", "type": PROBLEMS + "invalid-rules"}
            return problem | {"value": value, "details": [str(fault)]}
        return None

    def _filtered(self, request):
        if self.refusals:
            return self.refusals.pop(0)
        if not self.rules:
            return 409, {"title": "ConnectionException", "type": PROBLEMS + "streaming-connection"}
        with self._guard:
            if self._holder and _is_connected(self._holder):
                self.second_connections += 1
                return TOO_MANY_CONNECTIONS
            self._holder = request.connection

        def message(post):
            rules = [r for r in list(self.rules.values()) if compiled(r["value"])(post)]
            matching = [{"id": rule["id"], "tag": rule["tag"]} for rule in rules]
            return rules and {"data": self._shown(post, request), "matching_rules": matching}

        return self._stream(request, message)

    def _sampled(self, request):
        if not self.sample_stream:
            return 403, {"title": "Client Forbidden", "type": PROBLEMS + "client-forbidden"}
        return self._stream(
            request,
            lambda post: (
                int(post["id"]) % 2**22 % 100 == 0 and {"data": self._shown(post, request)}
            ),
        )

    def _stream(self, request, message):
        connection, place, spoke_at = request.connection, self.timeline.due(), 0
        request.start(200, {"Transfer-Encoding": "chunked"})
        request.close_connection = True
        with self.streaming(connection):
            for posts in self.timeline.follow(place, lambda: _is_connected(connection)):
                if connection in self.stalled:
                    continue
                lines = [json.dumps(m, ensure_ascii=False) for m in map(message, posts) if m]
                self._charge(len(lines))
                while self.interjections:
                    lines.append(self.interjections.pop(0))
                if lines or time.monotonic() > spoke_at + self.keep_alive:
                    request.chunk("\r\n".join(lines).encode() + b"\r\n")
                    spoke_at = time.monotonic()

    def _search(self, request):
        query = request.query
        if self.search_refusals and (refusal := self.search_refusals.pop(0)):
            return refusal
        start = datetime.fromisoformat(query.get("start_time", stamp(now() - timedelta(days=6))))
        end = datetime.fromisoformat(query.get("end_time", stamp(now())))
        if not now() - timedelta(days=7) < start < end <= now() or len(query["query"]) > 512:
            return invalid("Invalid 'start_time', 'end_time' or 'query'")
        try:
            test = compiled(query["query"])
        except ValueError as fault:
            return invalid(str(fault))
        posts = self.timeline.events[self.timeline.index(start) : self.timeline.index(end)]
        found = (post for post in reversed(posts) if post["id"] not in self.gone and test(post))
        if "counts" in request.route:
            self._charge(0, requests=1)
            count = {"start": stamp(start), "end": stamp(end), "tweet_count": len(list(found))}
            return 200, {"data": [count], "meta": {"total_tweet_count": count["tweet_count"]}}
        skip, size = (
            int(query.get("next_token") or query.get("pagination_token", 0)),
            int(query.get("max_results", 10)),
        )
        page = [self._shown(post, request) for post in itertools.islice(found, skip, skip + size)]
        self._charge(len(page))
        more = {"next_token": str(skip + size)} if next(found, None) else {}
        return 200, {"meta": {"result_count": len(page), **more}} | ({"data": page} if page else {})

    def _charge(self, posts, requests=0):
        with self._guard:
            self.posts_billed += posts
            self.requests_billed += requests

    def _release(self, _):
        self.drop()
        return 200, {"data": {"successful_kills": 1, "failed_kills": 0}}

    def _compliance(self, request):
        number = request.route.rpartition("/")[2]
        if request.command == "POST":
            number = str(next(self._numbers))
            self.jobs[number] = None
            self._charge(0, requests=1)
        files, times = f"{self.url}/files/{number}", stamp(now())
        job = {"id": number, "type": "tweets", "upload_url": files, "download_url": files}
        job |= dict.fromkeys(("created_at", "upload_expires_at", "download_expires_at"), times)
        uploaded = "in_progress" if self.jobs_are_slow else "complete"
        return 200, {"data": job | {"status": uploaded if self.jobs[number] else "created"}}

    def _file(self, request):
        number = request.route.rpartition("/")[2]
        if request.headers["Authorization"]:
            return 400, b"this host must not be sent the token"
        if request.command == "PUT":
            self.jobs[number] = request.body.decode().split()
            return 200, b""
        events = (
            {"id": id_, "action": "delete", "reason": self.gone[id_]}
            for id_ in self.jobs[number]
            if id_ in self.gone
        )
        return 200, "\n".join(map(json.dumps, events)).encode()


def _is_connected(connection):
    """A streaming client sends nothing, so anything to read means that it has hung up."""
    try:
        return not select.select([connection], [], [], 0)[0]
    except (OSError, ValueError):
        return False
