"""A small recording, a topic with no training, and ways to look at a workspace."""

import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer

from tagtide.demo import demo_stream
from tagtide.jobs.sql import query
from tagtide.jobs.topics import add_topic

TAGTIDE = (sys.executable, "-m", "tagtide")


@cache
def small_stream():
    return demo_stream(scale=0.06)


def says_trouble(texts):
    signs = ("flood", "quake", "wildfire", "rubble", "smoke", "derail", "sandbags", "blaze")
    return [any(sign in text.lower() for sign in signs) for text in texts]


def always_fails(texts):
    if any("Wendmouth" in text or "n0x" in text for text in texts):
        raise ValueError("the model fell over")
    return [False] * len(texts)


def add_trouble(workspace):
    add_topic(workspace, "trouble", function="tests.support:says_trouble")


def rows(workspace, sql):
    return query(workspace, sql).rows()


def snapshot(workspace, tables):
    return {table: rows(workspace, f"from {table} order by all") for table in tables}


@contextmanager
def held_by_another_program(workspace, read_only=False):
    script = (
        "import duckdb, sys; db = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == 'True');"
        "print(flush=True); sys.stdin.read()"
    )
    command = [sys.executable, "-c", script, workspace.store.path, str(read_only)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"\n"
        yield holder


@contextmanager
def webhook():
    """Yields an alert URL on loopback, and the list of the messages that it gets."""
    received = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.append(json.loads(body)["message"])
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"json://127.0.0.1:{server.server_port}/", received
        server.shutdown()
