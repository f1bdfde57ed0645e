"""From the settings to a connection: the owner's engine, or else the local one."""

from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from catalog.engine.client import Engine, EngineDown
from catalog.engine.ports import announced_ports
from sites.config import Config
from sites.settings.engine import EngineSettings

if TYPE_CHECKING:
    from catalog.engine.local import LocalEngine


def connect(settings: EngineSettings, *, start: bool = True) -> Engine:
    """With `start`, the local engine is installed and started if need be. Without, nothing blocks."""
    if settings.url:
        return Engine(settings.url, settings)
    from catalog.engine.local import LocalEngine

    local = LocalEngine(settings)
    if start:
        local.start()
    return _LocalConnection(local)


class _LocalConnection(Engine):
    """Follows the local engine across restarts, and sends nothing to a port that the engine has given up."""

    def __init__(self, local: "LocalEngine") -> None:
        url = local.url()
        super().__init__(url or "http://127.0.0.1", local.settings)
        self._local, self._lost = local, url is None

    def _exchange(self, *request: Any) -> Any:
        if self._lost:
            if not (url := self._local.url()):
                raise EngineDown("The local engine is not running. `siteseek engine start` starts it.")
            self._aim_at(url)
            self._lost = False
        try:
            return super()._exchange(*request)
        except EngineDown as error:
            self._lost = not error.status
            raise


def own_urls(config: Config) -> list[str]:
    """Siteseek's services, which no crawled page may reach. A run carries them: a job has no configuration."""
    web = f"http://127.0.0.1:{config.web.port}" if config.web.port else ""
    valkey = urlsplit(config.valkey.url or "")
    address = valkey.netloc and f"http://{valkey.netloc}{'' if valkey.port else ':6379'}"
    return list(filter(None, (web, config.scrapyd.url, *config.scrapyd.workers, address)))


def ports_in_use(settings: EngineSettings) -> set[int]:
    """The other ports that no crawled page may reach: the engine's, and those announced on this machine."""
    from catalog.engine.local import LocalEngine

    given = urlsplit(settings.url or "").port
    return LocalEngine(settings).ports() | announced_ports() | ({given} if given else set())
