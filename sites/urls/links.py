"""Resolve a reference from a header, a sitemap or a feed."""

import re
from urllib.parse import urljoin, urlsplit, urlunsplit

from w3lib.url import safe_url_string

from sites.urls.routes import route_of

_HOST = re.compile(r"[!-~]+")  # w3lib leaves a name that has no IDNA form as it is


def absolute(base: str, reference: str | bytes) -> str | None:
    """A web URL that can be fetched as it is, without an anchor or a password. None if there is no such URL."""
    try:
        parts = urlsplit(safe_url_string(urljoin(base, safe_url_string(reference))))
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname or not _HOST.fullmatch(parts.hostname):
        return None
    route = route_of("#" + parts.fragment.partition("%23")[0])[1:]  # w3lib escapes a second "#"
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path or "/", parts.query, route))
