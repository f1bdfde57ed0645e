"""The production server."""

import errno
import logging
import socket

import waitress
from flask import Flask

from sites.errors import SiteseekError
from webui.serving.large_bodies import channel_class
from webui.serving.turns import MAX_WAITING

MAX_HEADER_BYTES = 64 * 1024
MAX_BODY_BYTES = 16 * 1024 * 1024
CONNECTIONS = 500
SPARE_THREADS = 3 * MAX_WAITING  # in which requests wait for their turn; `web.threads` of them work at once


def listen(host: str, port: int) -> socket.socket:
    """Take the port, or say what to do. Connections wait in its queue until `serve` is called."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            cause = f"Port {port} is in use. Stop the program that has it, or choose another with --port or web.port."
        elif error.errno == errno.EACCES:
            cause = f"This user may not listen on port {port}. Choose one above 1023 with --port or web.port."
        else:
            cause = f"Cannot listen on {host}: {error.strerror}. Give --host or web.host an address of this machine."
        raise SiteseekError(cause) from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def serve(app: Flask, listener: socket.socket, threads: int) -> None:
    """Answer requests until SystemExit or KeyboardInterrupt. Requests are not logged: queries are personal."""
    # It warns of every request that waits for a thread, which is normal in a burst.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = waitress.create_server(
        app,
        sockets=[listener],
        threads=threads + SPARE_THREADS,
        ident="siteseek",
        asyncore_use_poll=True,
        connection_limit=CONNECTIONS,
        channel_timeout=30,
        cleanup_interval=10,
        max_request_header_size=MAX_HEADER_BYTES,
        max_request_body_size=MAX_BODY_BYTES,
        # webui.identity.proxy judges these by the current configuration.
        clear_untrusted_proxy_headers=False,
    )
    server.channel_class = channel_class(app.extensions["siteseek"])
    server.run()
