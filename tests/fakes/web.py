"""A small HTTP server for the fakes."""

import contextlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit


class Request(BaseHTTPRequestHandler):
    """Hands every request to the server's `answer`, which returns a status, a body and headers."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self):
        address = urlsplit(self.path)
        self.route, self.lists = unquote(address.path).rstrip("/"), parse_qs(address.query)
        self.query = {name: values[0] for name, values in self.lists.items()}
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if answer := self.server.answer(self):
            status, content, *headers = answer
            data = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.start(status, {"Content-Length": len(data), **dict(*headers)})
            self.wfile.write(data)

    do_POST = do_PUT = do_DELETE = do_GET

    def start(self, status, headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), Request)
        self.answer, self.url = answer, f"http://127.0.0.1:{self.server_port}"

    def serve_forever(self):
        super().serve_forever(poll_interval=0.02)

    def shutdown(self):
        super().shutdown()
        self.server_close()
