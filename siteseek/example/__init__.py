"""The example site. `up` serves it on loopback for as long as the configuration lists it."""

import contextlib
import functools
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from sites.config import Config
from sites.editing import edit_config
from sites.errors import SiteseekError
from siteseek.supervisor.services import LOOPBACK, Service, free_port

NAME = "example"
ROUTE = "/siteseek-example/"
FILES = Path(__file__).parent / "site"


def add_example(path: Path) -> None:
    start = f"http://{LOOPBACK}:{free_port(LOOPBACK, 0)}{ROUTE}"
    edit_config(path, {("sites", NAME): {"start": [start], "delay": 0}})


def example_port(config: Config) -> int | None:
    """None unless the configuration lists the example. An owner's own site may have the same name."""
    starts = config.sites[NAME].start if NAME in config.sites else []
    match = re.fullmatch(rf"http://{re.escape(LOOPBACK)}:(\d+){ROUTE}", " ".join(starts))
    return int(match[1]) if match else None


class ExampleService(Service):
    name = "the example site"

    def settings(self, config: Config) -> object:
        return example_port(config)

    def start(self, config: Config, stack: contextlib.ExitStack) -> None:
        if port := example_port(config):
            try:
                server = ThreadingHTTPServer((LOOPBACK, port), functools.partial(_Handler, directory=str(FILES)))
            except OSError as error:
                step = f"Change the port in sites.{NAME}.start, or delete that table."
                raise SiteseekError(f"The example site cannot use port {port}: {error.strerror}. {step}") from None
            stack.enter_context(server)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)


class _Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        return super().translate_path(path.removeprefix(ROUTE[:-1]))

    def log_message(self, *_: object) -> None:
        """The terminal belongs to `up`."""
