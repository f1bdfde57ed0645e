"""Which pages are translations of each other: those that say so, and those whose URLs differ only in a language."""

import functools
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from babel import Locale, UnknownLocaleError

from catalog.content import Content
from catalog.index.page import Version
from catalog.language import languages

AGREEING = 0.25  # of the pages under /de/ must be in German. The others may still await their translator

_TAG = r"(?P<tag>[a-z]{2}(?:[-_](?:[a-z]{2}|hans|hant|419))?)"
# Each matches what is taken out of a URL, which is in small letters and has no scheme.
_PLACES = {
    "host": re.compile(rf"^{_TAG}\.(?=[^/]+\.)"),
    "folder": re.compile(rf"/{_TAG}(?=[/?]|$)"),
    "parameter": re.compile(rf"(?<=[?&])\w+={_TAG}(?:&|$)"),
    "name": re.compile(rf"[._-]{_TAG}(?=(?:\.\w{{3,5}})?/?(?:\?|$))"),
}
_START = re.compile(r"^\w+://(?:www\.)?")
_END = re.compile(r"(?:/index\.\w+|/)?(?:[?&]$|(?=\?)|$)")


class _Marker(NamedTuple):
    place: str
    tag: str


class Translations:
    """`key` gives the key of the page that a URL leads to, or of the URL itself if that is none of this site's."""

    def __init__(self, key: Callable[[str], str]) -> None:
        self._key = key
        self._declared: dict[str, dict[str, str]] = {}  # by page, the tag of each page that it lists
        self._languages: dict[str, str] = {}
        self._agreeing: Counter[_Marker] = Counter()
        self._marked: Counter[_Marker] = Counter()

    def observe(self, key: str, url: str, content: Content) -> None:
        if content.alternates:
            tags = sorted(content.alternates, key=lambda tag: (tag != "x-default", len(tag) == 2, tag))
            self._declared[key] = {self._key(content.alternates[tag]): tag for tag in tags}  # the plainest tag stays
            self._languages[key] = content.language
        if markers := {marker for marker, _ in _markers(url)}:
            spoken = {content.language, _guessed(content)}
            self._marked.update(markers)
            self._agreeing.update(marker for marker in markers if marker.tag[:2] in spoken)

    def versions(self, urls: Mapping[str, str], content_of: Callable[[str], Content]) -> dict[str, Version]:
        """Of those of these pages that have a translation, by key."""
        found = dict(self._by_declaration())
        return dict(self._by_address({key: url for key, url in urls.items() if key not in found}, content_of)) | found

    def _by_declaration(self) -> Iterator[tuple[str, Version]]:
        """Two pages must list each other, since many a template lists the home pages on every page.

        A work is named after all the pages that are listed, so that it has one name on sites that are crawled apart.
        """
        seen: set[str] = set()
        for first in sorted(self._declared):
            if first in seen:
                continue
            seen.add(first)
            members = [first]
            for key in members:
                mutual = [other for other in self._declared[key] if key in self._declared.get(other, ())]
                members += [other for other in mutual if other not in seen]
                seen.update(mutual)
            tags = {other: tag for key in members for other, tag in self._declared[key].items()}
            if len(members) > 1 or (first in tags and tags.keys() - self._declared.keys()):
                work = _name(" ".join(sorted(tags)))
                for key in members:
                    yield key, Version(work, self._languages[key] if tags[key] == "x-default" else tags[key])

    def _by_address(
        self, urls: Mapping[str, str], content_of: Callable[[str], Content]
    ) -> Iterator[tuple[str, Version]]:
        if not (real := set(filter(self._is_language, self._marked))):
            return
        works: dict[str, dict[str, str]] = defaultdict(dict)  # the page with each tag, by the URL without one
        for key, url in sorted(urls.items()):
            tag, rest = next(((marker.tag, rest) for marker, rest in _markers(url) if marker in real), ("", ""))
            works[_END.sub("", rest or _plain(url))].setdefault(tag, key)
        for address, pages in works.items():
            if len(pages) > 1 and (unmarked := pages.pop("", None)):  # the site's first language often has no marker
                content = content_of(unmarked)
                if language := content.language or _guessed(content):
                    pages.setdefault(language, unmarked)
            if len(pages) > 1:
                yield from ((key, Version(_name(address), tag)) for tag, key in pages.items())

    def _is_language(self, marker: _Marker) -> bool:
        """/it/ and /hr/ may be departments, but /pt-br/ is nothing else."""
        if marker.place != "name" and len(marker.tag) > 2 and _is_locale(marker.tag):
            return True
        return self._agreeing[marker] >= AGREEING * self._marked[marker]


def _markers(url: str) -> Iterator[tuple[_Marker, str]]:
    """What may name a language in a URL, each with the URL that is left without it."""
    address = _plain(url)
    for place, pattern in _PLACES.items():
        for match in pattern.finditer(address):
            rest = address[: match.start()] + address[match.end() :]
            yield _Marker(place, match["tag"].replace("_", "-")), _without(rest, match["tag"][:2])


def _without(address: str, language: str) -> str:
    """The name may say the language once more: /de/report_de.pdf."""
    return _PLACES["name"].sub(lambda match: "" if match["tag"][:2] == language else match[0], address)


def _plain(url: str) -> str:
    return _START.sub("", url.lower())


@functools.lru_cache(maxsize=1024)
def _is_locale(tag: str) -> bool:
    try:
        locale = Locale.parse(tag, sep="-")
    except (ValueError, UnknownLocaleError):
        return False
    return tag[3:] in ((locale.territory or "").lower(), (locale.script or "").lower())


def _guessed(content: Content) -> str:
    return languages.guess(" ".join([block.text for block in content.blocks if not block.linked][:40]))


def _name(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
