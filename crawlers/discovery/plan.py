"""What a discovery will ask: addresses, ports and pace, read from what the owner typed. Nothing here sends."""

import ipaddress
import re
from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address
from typing import NamedTuple

from sites.errors import ConfigError
from sites.urls.hosts import port_suffix

MAX_ADDRESSES = 65_536
MAX_PORTS = 32
MAX_RATE = 5000
MAX_TIMEOUT = 60
DEFAULT_PORTS = "80,443"
DEFAULT_TIMEOUT = 3.0
NETWORK_RATE = 200
LOOPBACK_RATE = 2000  # no network to disturb

_TLS_PORTS = (443, 8443)
_NO_SERVERS = {
    "unspecified": ("0.0.0.0/8", "::/128"),
    "link-local": ("169.254.0.0/16", "fe80::/10"),
    "multicast or reserved": ("224.0.0.0/3", "ff00::/8"),
    "IPv4-mapped": ("::ffff:0:0/96",),
}

IpAddress = IPv4Address | IPv6Address


class Target(NamedTuple):
    address: IpAddress
    port: int
    scheme: str

    def url(self, name: str = "") -> str:
        host = name or (f"[{self.address}]" if self.address.version == 6 else str(self.address))
        return f"{self.scheme}://{host}{port_suffix(self.scheme, self.port)}/"


@dataclass(frozen=True)
class Plan:
    first: IpAddress
    addresses: int
    ports: dict[int, str]  # the scheme of each
    rate: float  # requests a second
    timeout: float

    @property
    def requests(self) -> int:
        return self.addresses * len(self.ports)

    @property
    def last(self) -> IpAddress:
        return self.first + (self.addresses - 1)

    @property
    def needs_confirmation(self) -> bool:
        return not (self.first.is_loopback and self.last.is_loopback)

    @property
    def question(self) -> str:
        return (
            f"This sends up to {self.requests:,} requests to the addresses from {self.first} to {self.last}. "
            "Are they your organisation's, and may you scan them?"
        )

    def targets(self) -> Iterator[Target]:
        """Port by port, so that no machine gets a burst."""
        return (Target(self.first + n, *port) for port in self.ports.items() for n in range(self.addresses))


def plan_discovery(
    addresses: str, ports: str = DEFAULT_PORTS, rate: float | None = None, timeout: float = DEFAULT_TIMEOUT
) -> Plan:
    """Raises ConfigError, with a message for the owner, for anything mistyped or past a limit."""
    first, last = _ends(addresses.strip())
    count = int(last) - int(first) + 1
    if count > MAX_ADDRESSES:
        raise ConfigError(f"{addresses} has {count:,} addresses. The limit is {MAX_ADDRESSES:,}, a /16. Give a part.")
    for kind, networks in _NO_SERVERS.items():
        for network in map(ipaddress.ip_network, networks):
            if network.version == first.version and int(first) <= int(network[-1]) and int(network[0]) <= int(last):
                raise ConfigError(f"{addresses} reaches into the {kind} addresses, {network}. Give a range of hosts.")
    if rate is None:
        rate = LOOPBACK_RATE if first.is_loopback and last.is_loopback else NETWORK_RATE
    if not 1 <= rate <= MAX_RATE:
        raise ConfigError(f"The rate must be from 1 to {MAX_RATE} requests a second.")
    if not 0 < timeout <= MAX_TIMEOUT:
        raise ConfigError(f"The timeout must be above 0 and at most {MAX_TIMEOUT} seconds.")
    return Plan(first, count, _ports(ports), rate, timeout)


def _ends(text: str) -> tuple[IpAddress, IpAddress]:
    try:
        if len(ends := re.split(r"\s*[-–]\s*", text)) != 2:
            network = ipaddress.ip_network(text, strict=False)
            return network[0], network[-1]
        first = ipaddress.ip_address(ends[0])
        last = type(first)(f"{ends[0].rpartition('.')[0]}.{ends[1]}" if ends[1].isdigit() else ends[1])
    except ValueError:
        raise ConfigError(
            f'"{text[:100]}" is not an address range. Write it as 10.1.0.0/20 or as 10.1.0.1-10.1.0.50.'
        ) from None
    if int(last) < int(first):
        raise ConfigError(f"The range {text} ends before it starts. Put the lower address first.")
    return first, last


def _ports(text: str) -> dict[int, str]:
    ports = {}
    for item in re.split(r"[,\s]+", text.lower().strip(", ")):
        match = re.fullmatch(r"([0-9]{1,5})(?:/(https?))?", item)
        if not match or not 0 < (port := int(match[1])) < 65_536:
            raise ConfigError(f'"{item[:20]}" is not a port. Write ports as 80,443,8080,9443/https.')
        ports[port] = match[2] or ("https" if port in _TLS_PORTS else "http")
    if len(ports) > MAX_PORTS:
        raise ConfigError(f"{len(ports)} ports are more than the limit of {MAX_PORTS}. Give fewer.")
    return ports
