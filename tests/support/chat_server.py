"""A stand-in for an OpenAI-compatible server, on loopback.

    with ChatServer(lambda body: "No.", latency=0.2) as server:
        ...  # --base-url server.url
    server.requests  # the JSON bodies, as they arrived

`respond(body)` returns the reply's text, or `completion(...)`, `error(...)`, `rate_limit(...)`, `NOT_JSON`,
`Trickle(...)`, `DROP` or `HANG`. Each connection calls it from its own thread.
"""

import json
import socket
import socketserver
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Response:
    status: int
    body: object
    """Bytes are sent as they are, and anything else as JSON."""
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    headers: dict
    """With names in lower case."""
    body: object


@dataclass(frozen=True)
class Trickle:
    """Send `start`, and then a space every 20 ms for ever."""

    start: bytes


NOT_JSON = Response(200, b"<html><body>One moment, please</body></html>")
DROP = object()
"""Close the connection without a reply."""
HANG = object()
"""Never reply. Set MGS_TIMEOUT to keep the test short."""


def completion(text, finish_reason="stop", reasoning_tokens=0, model="stand-in-1", **message):
    choice = {"index": 0, "finish_reason": finish_reason}
    choice["message"] = {"role": "assistant", "content": text, **message}
    tokens = len(str(text or "").split()) + reasoning_tokens
    usage = {"prompt_tokens": 7, "completion_tokens": tokens, "total_tokens": 7 + tokens}
    usage["completion_tokens_details"] = {"reasoning_tokens": reasoning_tokens}
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": model}
    return Response(200, body | {"choices": [choice], "usage": usage})


def error(status, message="Something went wrong.", headers=None, **fields):
    """`fields` are `type`, `code` and `param`."""
    return Response(status, {"error": {"message": message, **fields}}, headers or {})


def rate_limit(seconds=0.001):
    return error(429, "Slow down.", {"Retry-After": seconds}, code="rate_limit_exceeded")


def prompt_of(body):
    return body["messages"][-1]["content"]


class ChatServer:
    """Serves `prefix`/chat/completions. Override `route` to stand in for another API."""

    def __init__(self, respond=lambda body: "No.", latency=0.0, prefix="/v1"):
        self.respond, self.latency, self.prefix = respond, latency, prefix
        self.requests, self.calls = [], []
        self.most_at_once = self._at_once = 0
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._connections = set()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.origin = f"http://127.0.0.1:{self._server.server_address[1]}"
        self.url = self.origin + self.prefix
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def route(self, call):
        if (call.method, urlsplit(call.path).path) != ("POST", f"{self.prefix}/chat/completions"):
            return Response(404, {"detail": "Not Found"})
        self.requests.append(call.body)
        return self.respond(call.body)

    def _serve(self, call):
        """The bytes to send, a `Trickle`, or None to close the connection."""
        with self._lock:
            self.calls.append(call)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            response = self.route(call)
            if response is HANG or self.latency:
                self._closed.wait(None if response is HANG else self.latency)
        finally:
            with self._lock:
                self._at_once -= 1
        if response is HANG or response is DROP:
            return None
        if isinstance(response, Trickle):
            return response
        if not isinstance(response, Response):
            response = completion(response)
        raw = isinstance(response.body, bytes)
        body = response.body if raw else json.dumps(response.body).encode()
        headers = {"Content-Type": "text/html" if raw else "application/json", "Content-Length": len(body)}
        lines = "".join(f"{name}: {value}\r\n" for name, value in (headers | response.headers).items())
        return f"HTTP/1.1 {response.status} Status\r\n{lines}\r\n".encode() + body


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024


class _Handler(socketserver.StreamRequestHandler):
    """Reads only what the clients send, since `http.server` would cost more than the client under test."""

    disable_nagle_algorithm = True

    def handle(self):
        owner = self.server.owner
        owner._connections.add(self.connection)
        with suppress(ConnectionError):
            while (call := self._read()) and (response := owner._serve(call)):
                if isinstance(response, Trickle):
                    self.wfile.write(response.start)
                    while not owner._closed.wait(0.02):
                        self.wfile.write(b" ")
                    break
                self.wfile.write(response)
        owner._connections.discard(self.connection)

    def _read(self):
        if not (start := self.rfile.readline().decode().split()):
            return None
        headers = {}
        while line := self.rfile.readline().strip():
            name, _, value = line.decode().partition(":")
            headers[name.lower()] = value.strip()
        size = int(headers.get("content-length", 0))
        body = self.rfile.read(size)
        if len(body) < size:
            return None
        upload = headers.get("content-type", "").startswith("multipart/")
        return Call(*start[:2], headers, body if upload else json.loads(body or "null"))
