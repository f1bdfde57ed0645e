"""From the settings to a connection: the owner's engine, or else the local one."""

from urllib.parse import urlsplit

from catalog.engine.client import Engine
from catalog.engine.ports import announced_ports
from sites.config import Config
from sites.settings.engine import EngineSettings


def connect(settings: EngineSettings, *, start: bool = True) -> Engine:
    """With `start`, the local engine is installed and started if need be. Without, nothing blocks."""
    if settings.url:
        return Engine(settings.url, settings)
    from catalog.engine.local import LocalConnection, LocalEngine

    local = LocalEngine(settings)
    if start:
        local.start()
    return LocalConnection(local)


class VisitorsEngine:
    """The connection of a process that answers visitors. It starts no engine, and waits for none that is busy."""

    def __init__(self) -> None:
        self._engine: Engine | None = None

    def of(self, config: Config) -> Engine:
        """A connection to the local engine follows it across restarts, so only new settings need a new one."""
        engine = self._engine
        if engine is None or engine.settings != config.engine:
            engine = self._engine = connect(config.engine, start=False)
            engine.patient = False
        return engine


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
