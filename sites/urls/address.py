"""A URL in parts, each in one spelling, without what only tracks a visitor or holds a session."""

import contextlib
import re
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes, urlsplit

from sites.urls.hosts import PLAIN_URL, port_suffix
from sites.urls.routes import route_of

_PLAIN_PATH = re.compile(r"[A-Za-z0-9_.~/-]*")
_TRACKING = re.compile(
    r"(?:utm|mtm|hsa)_\w+|pk_(?:campaign|kwd|keyword|source|medium|content|cid)|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|__hs\w+"
    r"|(?:g|d|fb|tw|tt|y)clid|msclkid|[gw]braid|gclsrc|gad_(?:source|campaignid)|srsltid|igshid|mkt_tok"
    r"|li_fat_id|vero_(?:id|conv)|oly_(?:anon|enc)_id|s_kwcid|wt\.mc_id",
    re.IGNORECASE,
)
# Names such as "sid" also number stories and conference sessions, so with them the value must look random.
_SESSION = re.compile(
    r"(?:jsessionid|phpsessid|aspsessionid\w*|asp\.net_sessionid|cfid|cftoken|oscsid|zenid)=.*"
    r"|(?:sid|sessid|session|session_?id)=(?=\d*[a-z])[a-z0-9]{20,}",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(
    r";(?:jsessionid|phpsessid|sessionid)=[^/;]*"
    r"|/\((?:[ASFX]\([\w-]+\))+\)(?=/|$)|/\([a-z0-5]{24}\)(?=/|$)",  # ASP.NET without cookies
    re.IGNORECASE,
)


class Address(NamedTuple):
    scheme: str
    host: str  # with the port, unless that is the scheme's own
    path: str
    parameters: list[str]  # each "name=value", or a name alone
    route: str = ""  # such as "#/guide"

    def __str__(self) -> str:
        # The sort is stable: the order of one name's values can matter.
        query = "&".join(sorted(self.parameters, key=lambda parameter: parameter.partition("=")[0]))
        return f"{self.scheme}://{self.host}{self.path}{'?' if query else ''}{query}{self.route}"


def parse(url: str) -> Address | None:
    """None for a malformed URL."""
    if plain := PLAIN_URL.fullmatch(url):
        return Address(plain[1], plain[2], plain[3], [])
    try:
        parts = urlsplit(url.strip())
        host = _host(parts.hostname or "") + port_suffix(parts.scheme, parts.port)
    except ValueError:
        return None
    parameters = [_parameter(parameter) for parameter in parts.query.split("&") if parameter]
    parameters = [parameter for parameter in parameters if not _is_noise(parameter)]
    return Address(parts.scheme, host, _path(parts.path), parameters, _route(url) if parts.fragment else "")


def without_session(url: str) -> str:
    """The URL as it was written, less any session id: that is no use to a visitor, and may be the crawler's login."""
    base, mark, query = url.partition("?")
    kept = [parameter for parameter in query.split("&") if not _SESSION.fullmatch(parameter)]
    return _SESSION_IN_PATH.sub("", base) + (mark + "&".join(kept) if kept else "")


def is_tracked(url: str) -> bool:
    return any(_TRACKING.fullmatch(parameter.partition("=")[0]) for parameter in url.partition("?")[2].split("&"))


def _is_noise(parameter: str) -> bool:
    return bool(_TRACKING.fullmatch(parameter.partition("=")[0]) or _SESSION.fullmatch(parameter))


def _host(name: str) -> str:
    if not name.isascii():
        with contextlib.suppress(UnicodeError):
            name = name.encode("idna").decode()
    return f"[{name}]" if ":" in name else name.rstrip(".")


def _path(path: str) -> str:
    if not _PLAIN_PATH.fullmatch(path):
        path = "/".join(_escape(segment, "!$&'()*+,;=:@") for segment in _SESSION_IN_PATH.sub("", path).split("/"))
    return (_without_dots(path) if "/." in path else path) or "/"


def _route(url: str) -> str:
    path, _, query = route_of(url)[1:].partition("?")
    kept = "&".join(_parameter(parameter) for parameter in query.split("&") if parameter and not _is_noise(parameter))
    return route_of(f"#{_escape(path, '/!')}?{kept}")


def _without_dots(path: str) -> str:
    first, *segments = path.split("/")
    kept: list[str] = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/".join([first, *kept, *([""] if segments[-1] in (".", "..") else [])])


def _parameter(parameter: str) -> str:
    name, equals, value = parameter.replace("+", " ").partition("=")
    return _escape(name, "!$'()*,;:@/") + equals + _escape(value, "!$'()*,;:@/=")


def _escape(text: str, safe: str) -> str:
    # By way of bytes, so that escapes in an encoding other than UTF-8 stay distinct.
    return quote(unquote_to_bytes(text.encode(errors="surrogatepass")), safe)
