"""Which pages are translations of each other: those that say so, and those whose URLs differ only in a language."""

import functools
import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple

from babel import Locale, UnknownLocaleError

from catalog.content import Content
from catalog.index.page import Version
from catalog.language import languages
from pipelines.publishing.model.keeping.ledgers import Groups
from pipelines.publishing.model.keeping.tables import Tables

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


class _Declared(NamedTuple):
    tags: dict[str, str]  # of each page that it lists
    language: str


class Translations:
    """`key` gives the key of the page that a URL leads to, or of the URL itself if that is none of this site's."""

    def __init__(self, tables: Tables, key: Callable[[str], str]) -> None:
        self._tables, self._key = tables, key
        self._declared = tables.table("alternates", _Declared)
        self._by_declaration, self._by_address = (tables.table(name, Version) for name in ("declared", "addressed"))
        self._works = Groups(tables, "works")  # by the URL without its language
        self._agreeing: Counter[_Marker] = Counter()
        self._marked: Counter[_Marker] = Counter()

    def observe(self, key: str, url: str, content: Content) -> None:
        tags = sorted(content.alternates, key=lambda tag: (tag != "x-default", len(tag) == 2, tag))
        listed = {self._key(content.alternates[tag]): tag for tag in tags}  # the plainest tag stays
        self._declared[key] = _Declared(listed, content.language) if listed else None
        if self._tables.is_whole and (markers := {marker for marker, _ in _markers(url)}):
            spoken = {content.language, _guessed(content)}
            self._marked.update(markers)
            self._agreeing.update(marker for marker in markers if marker.tag[:2] in spoken)

    def forget(self, key: str) -> None:
        self._declared[key] = None

    def pair(self, keys: Iterable[str], url_of: Callable[[str], str | None], load: Callable[[str], Content]) -> None:
        """Find the translations of these pages, and of their fellows. `url_of` is None for one that is not shown."""
        real = set(
            self._tables.settled("markers", list[_Marker], lambda: sorted(filter(self._is_language, self._marked)))
        )
        once_listed = [key for before in self._declared.changes().values() if before for key in before.tags]
        seen = self._tables.scratch(bool)
        for first in itertools.chain(keys, once_listed):
            for key, version in () if first in seen else self._declared_work(first).items():
                seen[key], self._by_declaration[key], self._by_address[key] = True, version, None
                url = url_of(key) if real and not version else None
                self._works.give(key, [_parted(url, real)[1]] if url else [])
        for address in self._works.visited():
            members, pages = self._works.members(address), dict[str, str]()  # the page with each tag
            for key in members:
                pages.setdefault(_parted(url_of(key) or "", real)[0], key)
                self._by_address[key] = None
            if len(pages) > 1 and (unmarked := pages.pop("", None)):  # the site's first language often has no marker
                content = load(unmarked)
                if language := content.language or _guessed(content):
                    pages.setdefault(language, unmarked)
            for tag, key in pages.items() if len(pages) > 1 else ():
                self._by_address[key] = Version(_name(address), tag)

    def of(self, key: str) -> Version | None:
        return self._by_declaration.get(key) or self._by_address.get(key)

    def changed(self) -> set[str]:
        return {*self._by_declaration.changes(), *self._by_address.changes()}

    def _declared_work(self, first: str) -> dict[str, Version | None]:
        """Two pages must list each other, since many a template lists the home pages on every page.

        A work is named after all the pages that are listed, so that it has one name on sites that are crawled apart.
        """
        if not (declared := self._declared.get(first)):
            return {first: None}
        members, waiting = {first: declared}, [first]
        for key in waiting:
            for other in members[key].tags.keys() - members.keys():
                if (theirs := self._declared.get(other)) and key in theirs.tags:
                    members[other] = theirs
                    waiting.append(other)
        tags = {other: tag for key in sorted(members) for other, tag in members[key].tags.items()}
        if len(members) == 1 and not (first in tags and any(other not in self._declared for other in tags)):
            return {first: None}
        work = _name(" ".join(sorted(tags)))
        return {
            key: Version(work, its.language if tags[key] == "x-default" else tags[key]) for key, its in members.items()
        }

    def _is_language(self, marker: _Marker) -> bool:
        """/it/ and /hr/ may be departments, but /pt-br/ is nothing else."""
        if marker.place != "name" and len(marker.tag) > 2 and _is_locale(marker.tag):
            return True
        return self._agreeing[marker] >= AGREEING * self._marked[marker]


def _parted(url: str, real: Container[_Marker]) -> tuple[str, str]:
    """The language that a URL names, if any, and the address without it."""
    tag, rest = next(((marker.tag, rest) for marker, rest in _markers(url) if marker in real), ("", ""))
    return tag, _END.sub("", rest or _plain(url))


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
