"""A discovery that runs in the background of the web process."""

import logging
import secrets
import threading

from crawlers.discovery.plan import Plan
from crawlers.discovery.probe import Server
from crawlers.discovery.scanning import discover
from sites.errors import SiteseekError

log = logging.getLogger(__name__)


class Scan:
    """The caller has the owner's confirmation, if the plan needs it."""

    def __init__(self, plan: Plan) -> None:
        self.id, self.plan = secrets.token_hex(8), plan
        self.done = 0
        self.servers: list[Server] = []
        self.failure = ""
        self.stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="discovery", daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def _run(self) -> None:
        try:
            self.servers = discover(self.plan, confirmed=True, progress=self._progress, stop=self.stop)
        except Exception as error:  # the page must not show a scan that broke as one that found nothing
            self.failure = str(error)
            if not isinstance(error, SiteseekError):
                log.exception("The discovery failed")

    def _progress(self, done: int, server: Server | None) -> None:
        self.done = done
        if server:
            self.servers.append(server)
