"""Which addresses a page may make the browser reach, and a robots.txt the crawler."""

import contextlib
import errno
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

import aiohttp
import psutil

from catalog.engine.client import Engine
from catalog.engine.connect import ports_in_use
from crawlers.crawl import Crawl

Address = IPv4Address | IPv6Address

_CARRYING_IPV4 = [ip_network(prefix) for prefix in ("::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")]
# The metadata services of clouds that are not link-local.
_METADATA = {ip_address(text) for text in ("fd00:ec2::254", "100.100.100.200", "168.63.129.16")}


def plain(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if any, and no zone."""
    if isinstance(address, IPv4Address):
        return address
    if any(address in network for network in _CARRYING_IPV4):
        return IPv4Address(address.packed[-4:])
    return address.sixtofour or IPv6Address(address.packed)


def is_public(address: Address) -> bool:
    address = plain(address)
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or site_local)


def resolve(url: str) -> set[tuple[Address, int]]:
    """Blocks. Empty if the name is unknown."""
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    with contextlib.suppress(OSError, UnicodeError):
        return {(plain(ip_address(found[4][0])), port) for found in socket.getaddrinfo(parts.hostname, port)}
    return set()


@dataclass(frozen=True)
class Reach:
    ports: frozenset[int] = frozenset()  # Siteseek's own, on this machine
    machine: frozenset[Address] = frozenset()  # this machine's addresses
    services: frozenset[tuple[Address, int]] = frozenset()  # its engine and its scrapyd, wherever they are

    @classmethod
    def around(cls, ports: Iterable[int], urls: Iterable[str]) -> "Reach":
        """Blocks."""
        found = (each for group in psutil.net_if_addrs().values() for each in group)
        machine = (ip_address(each.address) for each in found if each.family in (socket.AF_INET, socket.AF_INET6))
        services = (service for url in urls for service in resolve(url))
        return cls(frozenset(ports), frozenset(map(plain, machine)), frozenset(services))

    def refusal(self, address: Address, port: int, *, public_page: bool) -> str | None:
        address = plain(address)
        own_here = port in self.ports or any(port == used and self._is_here(at) for at, used in self.services)
        if (address, port) in self.services or (own_here and self._is_here(address)):
            return "it is one of Siteseek's own ports"
        if address.is_link_local or address in _METADATA:
            return "it is a link-local or metadata address"
        if public_page and not is_public(address):
            return "a page from a public host may not reach a private address"
        return None

    def _is_here(self, address: Address) -> bool:
        return address.is_loopback or address.is_unspecified or address in self.machine

    def socket_factory(self, *, public_page: bool) -> aiohttp.SocketFactoryType:
        """Judges the very address that is about to be connected, so no spelling or DNS answer can get past it."""

        def make(target: aiohttp.AddrInfoType) -> socket.socket:
            family, kind, protocol, _, (host, port, *_) = target
            # A name has been resolved by now, but 0x7f.1 or 2130706433 may not have been.
            for found in socket.getaddrinfo(host, port, family, kind, flags=socket.AI_NUMERICHOST):
                if cause := self.refusal(ip_address(found[4][0]), int(port), public_page=public_page):
                    raise PermissionError(errno.EACCES, cause)
            return socket.socket(family, kind, protocol)

        return make


def reach_of(crawl: Crawl) -> Reach:
    """Blocks."""
    return reach_beside([root.origin for root in crawl.scope.roots], crawl.engine, crawl.run.own_urls)


def reach_beside(site_urls: Iterable[str], engine: Engine, own_urls: Iterable[str]) -> Reach:
    """Blocks. A configured port on which the site itself answers is not in use by Siteseek."""
    starts = {at for url in site_urls for at in resolve(url)}
    configured = [url for url in own_urls if not resolve(url) & starts]
    return Reach.around(ports_in_use(engine.settings), [engine.url, *configured])
