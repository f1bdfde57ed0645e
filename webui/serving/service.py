"""What a long-running process follows while it runs: the configuration file, and the engine that it names."""

import logging
import threading
from pathlib import Path

from catalog.engine.client import Engine
from catalog.engine.connect import connect
from sites.config import Config, config_path, load_config, parse_config, read_config_text
from sites.errors import ConfigError

log = logging.getLogger(__name__)


class Service:
    """Shared by all threads. It holds nothing that a restart would lose."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = config_path(path)
        self._stamp = self._file_stamp()
        self._config = load_config(self._path)
        self._reading = threading.Lock()
        self._engine: Engine | None = None

    @property
    def config(self) -> Config:
        """The file as it is now, or its last good version while it has a mistake."""
        if self._file_stamp() != self._stamp:
            with self._reading:
                # The stamp is taken first, so that an edit during the reading is seen by the next request.
                if (stamp := self._file_stamp()) != self._stamp:
                    self._reload()
                    self._stamp = stamp
        return self._config

    def engine(self, config: Config) -> Engine:
        """A connection to the local engine follows it across restarts, so only new settings need a new one."""
        engine = self._engine
        if engine is None or engine.settings != config.engine:
            engine = self._engine = connect(config.engine, start=False)
            engine.patient = False
        return engine

    def _reload(self) -> None:
        try:
            # An editor empties the file before it writes it.
            if text := read_config_text(self._path):
                self._config = parse_config(text, self._path)
        except ConfigError as error:
            log.error("%s\nThe last good configuration stays in use until this is corrected.", error)

    def _file_stamp(self) -> tuple[int, int, int] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_ctime_ns, status.st_size
