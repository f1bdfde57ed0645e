"""When two URLs are one page.

A key is the id of a record and of a page, so a change to the normal form is a change of the stored format.
"""

import hashlib
from urllib.parse import quote, unquote

import regex

from sites.settings.base import search
from sites.settings.identity import IdentitySettings
from sites.urls.address import parse
from sites.urls.hosts import WEB_PORTS
from sites.urls.presets import rewrite

CACHED_URLS = 20_000  # how many answers about URLs are worth keeping, by those who ask for every link


class Identity:
    def __init__(self, site: IdentitySettings) -> None:
        self._patterns = site.same_page
        self._presets = site.presets
        self._default_documents = frozenset(site.default_documents)

    def key(self, url: str) -> str:
        """32 hex digits."""
        return hashlib.blake2b(self.normal(url).encode(errors="surrogatepass"), digest_size=16).hexdigest()

    def normal(self, url: str) -> str:
        """The form that all of a page's URLs share. It is for comparing and explaining, never for fetching."""
        return self._decide(url)[0]

    def rule(self, url: str) -> str | None:
        """The same_page patterns or the preset that decided the URL's identity, if any did."""
        return self._decide(url)[1]

    def _decide(self, url: str) -> tuple[str, str | None]:
        address, url = parse(url), url.partition("#")[0]
        if address is None:
            return url, None
        if matches := [match for rule in self._patterns if (match := search(rule, url, regex.IGNORECASE))]:
            patterns = " and ".join(match.re.pattern for match in matches)
            return f"{address.host} {_captured(matches)}{address.route}", patterns
        if address.scheme not in WEB_PORTS:  # files with two names are two files
            return str(address), None
        rule = None
        for preset in self._presets:
            if (rewritten := rewrite(preset, address)) != address:
                address, rule = rewritten, f"the {preset} preset"
                break
        folder, _, name = address.path.rpartition("/")
        return str(address._replace(path=folder + "/") if name in self._default_documents else address), rule


def _captured(matches: "list[regex.Match[str]]") -> str:
    pairs = {
        f"{name.lower()}={quote(unquote(value, 'utf-8', 'backslashreplace').lower(), errors='surrogatepass')}"
        for match in matches
        for name, values in match.capturesdict().items()
        for value in values
    }
    return " ".join(sorted(pairs))
