"""The board: what a crew keeps in Valkey. The rules are in the Lua scripts beside this file, so each is atomic."""

import contextlib
import ssl
from collections.abc import Iterator
from importlib.resources import files
from typing import Any, Literal

import msgspec
from valkey import ValkeyError
from valkey.asyncio import SSLConnection, Valkey

from sites.errors import SiteseekError
from sites.settings.base import secret
from sites.settings.valkey import ValkeySettings
from sites.tls import tls_context

TIMEOUT_SECONDS = 20
LIFETIME = 20  # times the silence. Then the keys of a crew that died expire

Notice = tuple[Any, ...]  # the name of a function in exchange.lua's table `notice`, and its arguments


class BoardError(SiteseekError):
    """No call is repeated, since it may have taken effect. The worker's URLs go to the others, if there are any."""


class Call(msgspec.Struct, kw_only=True):
    member: str
    max_pages: int
    max_visits: int
    max_tries: int
    max_looks: int
    in_levels: bool  # a lane is not begun until those before it have ended
    silence: int = 0  # milliseconds, as are all times
    lifetime: int = 0
    number: int = 0  # of this member's calls
    earlier: str = ""  # founds the crew, with the store's state before the crawl
    notices: list[Notice] = []
    want: int = 0
    facts_known: int = 0
    with_tallies: bool = False
    clear: bool = False


class Entry(msgspec.Struct, array_like=True):
    lane: str
    id: str
    visit: str
    tried: list[str]


class Standing(msgspec.Struct, array_like=True):
    # closed: no more visits are given out. sealed: the last worker has stopped writing, and the lead is final.
    phase: Literal["crawling", "closed", "sealed", "gone"] = "crawling"
    lead: str = ""
    limit: str = ""
    failure: str = ""
    earlier: str = ""
    waiting: int = 0
    facts: list[str] = []
    entries: list[Entry] = []
    tallies: list[str] = []


class _TlsConnection(SSLConnection):
    """The client has no option for a context, nor for its flags."""

    def __init__(self, context: ssl.SSLContext, **options: Any) -> None:
        super().__init__(**options)
        self.ssl_context.context = context


class Board:
    def __init__(self, settings: ValkeySettings, prefix: str, run_id: str) -> None:
        assert settings.url
        self.url, self._base = settings.url, f"{prefix}:{{{run_id}}}:"
        self._silence = int(1000 * settings.silence)
        self._valkey: Valkey = Valkey.from_url(
            settings.url,
            username=settings.user,
            password=secret(settings.password_env) if settings.password_env else None,
            socket_timeout=TIMEOUT_SECONDS,
            decode_responses=True,
        )
        if (pool := self._valkey.connection_pool).connection_class is SSLConnection:
            pool.connection_class = _TlsConnection
            pool.connection_kwargs["context"] = tls_context(settings.ca_file)
        self._exchange, self._turn = (
            self._valkey.register_script((files(__package__) / name).read_text(encoding="utf-8"))
            for name in ("exchange.lua", "turn.lua")
        )

    async def exchange(self, call: Call) -> Standing:
        call.silence, call.lifetime = self._silence, LIFETIME * self._silence
        with self._naming_errors():
            return msgspec.convert(await self._exchange([self._base], [msgspec.json.encode(call)]), Standing)

    async def turn(self, host: str, gap: float) -> float:
        """0 if the turn is the caller's, or else the seconds until there is one."""
        with self._naming_errors():
            return int(await self._turn([self._base + "pace"], [host, 1000 * gap, LIFETIME * self._silence])) / 1000

    async def check(self) -> None:
        """Raise unless it runs our scripts. A call about a run that it does not know writes nothing."""
        try:
            await self.exchange(Call(member="", max_pages=0, max_visits=0, max_tries=0, max_looks=0, in_levels=False))
        finally:
            await self.close()

    async def close(self) -> None:
        await self._valkey.aclose()

    @contextlib.contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except (ValkeyError, OSError) as error:
            cause = str(error).rstrip(".")
            raise BoardError(f"Valkey at {self.url} failed: {cause}. Check that it runs, and [valkey].") from None
