"""The parts that `up` keeps running: the local engine, scrapyd and the web server."""

import contextlib
import logging.handlers
import secrets
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from catalog.engine.connect import connect
from catalog.engine.local import LocalEngine
from catalog.engine.pidfile import PidFile
from catalog.engine.ports import announce_port
from crawlers.jobs.scrapyd import node as scrapyd_node
from crawlers.jobs.scrapyd.node import Address
from crawlers.jobs.stopping import shutting_down
from sites.config import Config
from siteseek.supervisor.process import STOP_SECONDS, ServerProcess
from siteseek.terminal import say
from webui.serving import server

LOOPBACK = "127.0.0.1"
LOG_BYTES = 4 * 1024 * 1024


class Service(ABC):
    name: str

    @abstractmethod
    def settings(self, config: Config) -> object:
        """The service is started afresh when this changes."""

    @abstractmethod
    def start(self, config: Config, stack: contextlib.ExitStack) -> Callable[[], str | None] | None:
        """Return once it is ready, with a function that says why it has ended, if it has. Closing `stack` stops it."""


class EngineService(Service):
    """An engine that was running already is watched too, and left running."""

    name = "the engine"

    def settings(self, config: Config) -> object:
        return config.engine.url or (config.engine.data, config.engine.heap)

    def start(self, config: Config, stack: contextlib.ExitStack) -> Callable[[], str | None] | None:
        if config.engine.url:
            _ = connect(config.engine).version  # raises unless it answers
            return None
        local = LocalEngine(config.engine)
        stack.callback(local.stop_if_launched)
        local.start(say)
        return lambda: None if local.pid() else f"The local engine has ended. {local.last_words()}"


class ScrapydService(Service):
    name = "scrapyd"

    def settings(self, config: Config) -> object:
        return None if config.scrapyd.url else (config.scrapyd.jobs, config.engine)

    def start(self, config: Config, stack: contextlib.ExitStack) -> Callable[[], str | None] | None:
        if config.scrapyd.url:
            return None
        (folder := scrapyd_node.own_folder(config)).mkdir(0o700, parents=True, exist_ok=True)
        if (leftover := PidFile(folder / "pid")).pid():  # of an `up` that was killed
            self._shut_down(config, lambda: leftover.stop(STOP_SECONDS))
        (folder / "address.json").unlink(missing_ok=True)
        address = Address(LOOPBACK, free_port(LOOPBACK, 0), "siteseek", secrets.token_urlsafe(32))
        log = logging.handlers.RotatingFileHandler(folder / "scrapyd.log", maxBytes=LOG_BYTES, backupCount=1)
        stack.callback(log.close)
        running = contextlib.ExitStack()
        stack.callback(self._shut_down, config, running.close)
        scrapyd = run_scrapyd(
            folder, address, config.scrapyd.jobs, running, lambda line: log.handle(logging.makeLogRecord({"msg": line}))
        )
        scrapyd_node.publish_address(folder, address)
        return scrapyd.failure

    def _shut_down(self, config: Config, stop: Callable[[], object]) -> None:
        with shutting_down(connect(config.engine, start=False)):
            stop()
        scrapyd_node.drop_queue(scrapyd_node.own_folder(config))


class WebService(Service):
    name = "the web server"

    def __init__(self, host: str | None, port: int | None) -> None:
        self._host, self._port = host, port
        self.url = ""

    def _address(self, config: Config) -> tuple[str, int]:
        return self._host or config.web.host, config.web.port if self._port is None else self._port

    def clear_the_way(self, config: Config) -> None:
        """Stop the server of an `up` that was killed. Raise if the port is someone else's."""
        PidFile(_web_pidfile(config)).stop(STOP_SECONDS)
        free_port(*self._address(config))

    def settings(self, config: Config) -> object:
        """It reads its other settings again by itself."""
        return self._address(config), config.web.threads

    def start(self, config: Config, stack: contextlib.ExitStack) -> Callable[[], str | None]:
        host, port = self._address(config)
        with server.listen(host, port) as listener:
            url, port = server.url_of(listener), listener.getsockname()[1]
        args = [sys.executable, "-P", "-m", "siteseek", "serve", "--config", str(config.path)]
        args += ["--host", host, "--port", str(port), "--supervised"]
        web = ServerProcess("The web server", args, _web_pidfile(config), on_output=_relay)
        stack.callback(web.stop)
        web.wait_until_listening(host, port)
        self.url = url
        return web.failure


def run_scrapyd(
    folder: Path, address: Address, jobs: int, stack: contextlib.ExitStack, on_output: Callable[[str], object]
) -> ServerProcess:
    scrapyd_node.prepare(folder, jobs)
    stack.enter_context(announce_port(address.port))
    scrapyd = ServerProcess(
        "scrapyd", scrapyd_node.COMMAND, folder / "pid", cwd=folder, env=address.environment(), on_output=on_output
    )
    stack.callback(scrapyd.stop)
    scrapyd.wait_until_listening(address.host, address.port)
    return scrapyd


def _web_pidfile(config: Config) -> Path:
    return config.engine.data / "web.pid"


def free_port(host: str, port: int) -> int:
    """This port, or any for 0. Raises with the next step if it cannot be had."""
    with server.listen(host, port) as listener:
        return int(listener.getsockname()[1])


def _relay(line: str) -> None:
    if not line.startswith(("Search page:", "Admin pages:")):  # `up` says these itself
        say(line)
