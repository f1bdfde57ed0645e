"""A tiny web site that a test declares in place, served on loopback."""

import hashlib
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    """A body of bytes is sent whole; any other iterable is streamed until it ends."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    body: bytes
    status: int = 0


def page(body, title="Untitled", head="", headers=None, lang="en"):
    markup = f'<!doctype html><html lang="{lang}"><head><title>{title}</title>{head}</head><body>{body}</body></html>'
    return Response(markup.encode(), 200, {"Content-Type": "text/html; charset=utf-8", **(headers or {})})


def file(body, content_type="text/plain", headers=None):
    body = body.encode() if isinstance(body, str) else body
    return Response(body, 200, {"Content-Type": content_type, **(headers or {})})


def moved(location, status=301, headers=None):
    return Response(b"", status, {"Location": location, **(headers or {})})


def anchors(*targets):
    return "".join(f'<a href="{target}">more</a> ' for target in targets)


class WebSite(dict):
    """Maps a path with its query to a Response, or to a function from Seen to one. `fallback` answers the rest."""

    def __init__(self, host="127.0.0.1", tls=None):
        super().__init__()
        self.fallback = Response(b"no such page", 404)
        self.etags = True
        self.seen = []
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, bodies):
        """Serve these pages, and a home page that links to each."""
        self["/"] = page("Front door " + anchors(*bodies), title="Home")
        self.update({path: page(body) if isinstance(body, str) else body for path, body in bodies.items()})

    def paths(self, status=None):
        """What was asked for, in order."""
        return [request.path for request in self.seen if status in (None, request.status)]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in many tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        site = self.server.site
        seen = Seen(self.command, self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        site.seen.append(seen)
        route = site.get(self.path, site.fallback)
        response = route(seen) if callable(route) else route
        seen.status, headers, chunks = response.status, dict(response.headers), response.body
        if isinstance(response.body, bytes):
            chunks = [response.body]
            headers.setdefault("Content-Length", str(len(response.body)))
            if site.etags and response.status == 200:
                tag = headers.setdefault("ETag", f'"{hashlib.md5(response.body).hexdigest()}"')
                if self.headers["If-None-Match"] == tag:
                    seen.status, headers, chunks = 304, {"ETag": tag}, []
        else:
            self.close_connection = True
        self.send_response(seen.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in chunks if self.command != "HEAD" else []:
            self.wfile.write(chunk)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_OPTIONS = respond

    def log_message(self, format, *args):
        pass
