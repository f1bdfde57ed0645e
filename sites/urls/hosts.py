"""The host and port of a URL."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

WEB_PORTS = {"http": 80, "https": 443}

# Most URLs are so plain that nothing in them needs decoding or tidying. Its groups are the scheme, host and path.
PLAIN_URL = re.compile(
    r"(https?)://((?:[a-z0-9-]++\.)*+[a-z0-9-]++(?::(?!80/|443/)(?:[1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}))?)"
    r"(?=/)((?:/[\w~-][\w.~-]*+)*+/?)",
    re.ASCII,
)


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
