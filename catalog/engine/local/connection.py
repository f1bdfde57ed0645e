"""The connection to the local engine of one data folder."""

import os
from typing import Any

from catalog.engine.client import EngineDown, EngineError
from catalog.engine.local.login import LoggedIn
from catalog.engine.local.node import LocalEngine


class LocalConnection(LoggedIn):
    """Follows the local engine across restarts, which may change its port and its login."""

    def __init__(self, local: LocalEngine) -> None:
        url = local.url()
        super().__init__(url or "http://127.0.0.1", local.login() if url else None, local.settings)
        self._local, self._lost = local, url is None

    def _exchange(self, *request: Any) -> Any:
        if self._lost:
            if not (url := self._local.url()):
                raise self._out_of_reach()
            self._login = self._local.login()
            self._aim_at(url)
            self._lost = False
        try:
            return super()._exchange(*request)
        except EngineDown as error:
            self._lost = not error.status
            raise

    def _out_of_reach(self) -> EngineError:
        local = self._local
        if os.path.exists(local.password_file) and not os.access(local.password_file, os.R_OK):  # noqa: PTH110  # Path's raises
            return EngineError(
                f"This user cannot read the local engine's login in {local.password_file}. Run as its owner, "
                "or reach the engine with engine.url, user and password_env."
            )
        if local.lacks_login():
            return EngineError(
                "The local engine runs without this data folder's login. "
                "`siteseek engine start` restarts it with that, and keeps its indices."
            )
        return EngineDown("The local engine is not running. `siteseek engine start` starts it.")
