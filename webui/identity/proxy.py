"""Behind a reverse proxy: who the client is, and the address under which it sees these pages."""

import functools
import ipaddress
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.proxy_fix import ProxyFix

from sites.settings.web import WebSettings
from webui.serving.service import Service

LOOPBACK = ("127.0.0.0/8", "::1/128")


@dataclass(frozen=True)
class Client:
    address: str
    local: bool  # on this machine, and not forwarded by a proxy
    proxy_trusted: bool

    @property
    def subscriber(self) -> str:
        """What limits count by. One IPv6 subscriber has a whole /64 to pick addresses from."""
        address = parse_address(self.address)
        if isinstance(address, ipaddress.IPv6Address):
            return str(ipaddress.ip_network((int(address), 64), strict=False))
        return str(address)


def identify(web: WebSettings, peer: str, forwarded_for: str) -> Client:
    """The client is the last hop that is not one of the owner's proxies: a visitor can forge the hops before it.

    A proxy on this machine is believed about the address, which grants nothing that loopback does not have.
    """
    proxies = tuple(web.trusted_proxies)
    hops = [hop.strip() for hop in forwarded_for.split(",") if hop.strip()]
    address = peer
    while hops and _within(address, proxies + LOOPBACK):
        address = hops.pop()
    return Client(address, not forwarded_for and _within(peer, LOOPBACK), _within(peer, proxies))


def parse_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """Some proxies add the port, and a dual-stack socket writes IPv4 as IPv6."""
    host = text[1:].partition("]")[0] if text.startswith("[") else text.split(":")[0] if text.count(":") == 1 else text
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


@functools.lru_cache(maxsize=1024)
def _within(text: str, networks: tuple[str, ...]) -> bool:
    address = parse_address(text)
    return address is not None and any(address in ipaddress.ip_network(network) for network in networks)


class BehindProxy:
    """WSGI middleware that applies `web.public_url`, and the X-Forwarded headers of a trusted proxy."""

    def __init__(self, app: WSGIApplication, service: Service) -> None:
        self._app, self._service = app, service
        self._forwarded = ProxyFix(app, x_for=0, x_proto=1, x_host=1, x_prefix=1)
        self._forwarded_without_prefix = ProxyFix(app, x_for=0, x_proto=1, x_host=1)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        web = self._service.config.web
        if web.public_url and (prefix := urlsplit(web.public_url).path):
            _mount(environ, prefix)
        if not _within(environ.get("REMOTE_ADDR", ""), tuple(web.trusted_proxies)):
            return self._app(environ, start_response)
        return (self._forwarded_without_prefix if web.public_url else self._forwarded)(environ, start_response)


def _mount(environ: WSGIEnvironment, prefix: str) -> None:
    """The proxy may or may not have taken the prefix off."""
    path = environ.get("PATH_INFO", "")
    if path.startswith(prefix + "/") or (path == prefix and path != "/search"):
        environ["PATH_INFO"] = path.removeprefix(prefix) or "/"
    environ["SCRIPT_NAME"] = prefix
