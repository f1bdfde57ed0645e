"""Which `access` rules a URL falls under. A rule that missed one spelling of a page would make that page public."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from urllib.parse import unquote

from sites.audience import OPEN, Audience, audience_of
from sites.urls.address import parse

Rules = Mapping[str, Collection[str]]

_SCHEME = re.compile(r"^https?://(?:www\.)?")
_SLASHES = re.compile("/{2,}")
_END = "\0"


class Access:
    def __init__(self, rules: Rules, default_documents: Collection[str] = ()) -> None:
        self._rules = rules
        self.unused = set(rules)  # the parts that no URL has matched so far
        documents = set(map(_plain, default_documents))
        self._patterns = [(part, each.split("*")) for part in rules for each in _patterns(part, documents)]

    def audience(self, url: str) -> Audience:
        return audience_of(self._rules[part] for part in self.matching(url)) if self._rules else OPEN

    def matching(self, url: str) -> set[str]:
        forms = set(_forms(url))
        parts = {part for part, pieces in self._patterns if any(_holds(form, pieces) for form in forms)}
        self.unused -= parts
        return parts


def stricter(rules: Rules, earlier: Rules) -> dict[str, list[str]]:
    """Those that may take a page from a visitor whom the earlier ones let see it."""
    return {
        part: list(roles) for part, roles in rules.items() if part not in earlier or set(earlier[part]) - set(roles)
    }


def _patterns(part: str, default_documents: Collection[str]) -> Iterator[str]:
    """A rule for /board/index.html holds for /board/ too."""
    yield (pattern := _plain(part))
    folder, _, name = pattern.rpartition("/")
    if folder and name in default_documents:
        yield f"{folder}/{_END}"


def _forms(url: str) -> Iterator[str]:
    """/hr is the first page of /hr/, and so is #/hr of #/hr/. A rule may start at the www."""
    yield _plain(url + "/") + _END
    yield _plain("/" + url.partition("://")[2])
    if address := parse(url):
        yield _plain(str(address))
        yield _plain(f"//{address.host}{address.path}/") + _END


def _plain(text: str) -> str:
    """The same with or without https and www, escapes, capitals and doubled slashes."""
    text = unicodedata.normalize("NFC", unquote(text)).casefold()
    return _SLASHES.sub("/", _SCHEME.sub("/", text))


def _holds(text: str, pieces: list[str]) -> bool:
    at = 0
    for piece in pieces:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True
