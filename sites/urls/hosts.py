"""The host and port of a URL."""

from ipaddress import ip_address
from urllib.parse import urlsplit

WEB_PORTS = {"http": 80, "https": 443}


def port_suffix(scheme: str, port: int | None) -> str:
    """What follows the host: nothing for the scheme's own port."""
    return "" if port in (None, WEB_PORTS.get(scheme)) else f":{port}"


def is_loopback(url: str) -> bool:
    """As written: no name is looked up."""
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
