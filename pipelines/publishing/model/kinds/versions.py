"""Finds the folders that hold versions of one manual, such as /v3.9/, /v3.12/ and /latest/, and puts them in order.

A number in a URL is as often a year, a page or a product. Folders are versions only if the same paths in them hold
much the same text.
"""

import heapq
import itertools
import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator

import msgspec

from catalog.content import Content
from pipelines.publishing.model.copies.wording import words
from pipelines.publishing.model.keeping.ledgers import Ledger
from pipelines.publishing.model.keeping.tables import Tables

# Whole numbers that are all the name of their folders need this many pages in common.
MIN_SHARED_BY_NUMBERS = 8
_SAMPLED = 5
_SAME_WORDS = 0.6
_MAX_COMPARED = 200  # folders of one family
_MAX_BLOCKS = 400

_RELEASED = ("latest", "current", "stable")  # where a site has "stable" too, "latest" is not released yet
_UNRELEASED = ("dev", "devel", "development", "main", "master", "next", "nightly", "trunk", "unstable", "beta")
_FOLDER = re.compile(
    rf"(?<=[^/]/)(?P<name>[a-z][a-z_-]*?[_-])??(?P<version>(?P<v>v|ver|version)?(?P<number>\d{{1,4}}(?:[._]\d{{1,4}})*)"
    rf"(?:\.x)?(?P<early>[.-]?(?:a|b|rc|alpha|beta|dev|pre|snapshot)\d*)?|{'|'.join(_RELEASED + _UNRELEASED)})/",
    re.IGNORECASE,
)

_PATH = operator.itemgetter(0)
_Pages = Iterator[tuple[str, str]]  # the paths below a folder in order, each with its key


class Version(msgspec.Struct, array_like=True, frozen=True):
    name: str
    newer: int  # how many versions come before it


class Versions(msgspec.Struct):
    old: dict[str, Version] = {}  # by the URL of the folder

    def of(self, url: str) -> Version | None:
        """None for a page of the newest version, or of none."""
        folders = (url[: found.end()] for found in _folders_in(url)) if self.old else ()
        return next((self.old[folder] for folder in folders if folder in self.old), None)

    def name_of(self, url: str) -> str:
        return version.name if (version := self.of(url)) else ""

    def age(self, url: str) -> int:
        return version.newer if (version := self.of(url)) else 0


def learn_versions(
    tables: Tables,
    pages: Iterable[tuple[str, str]],
    key_at: Callable[[str], str | None],
    load: Callable[[str], Content],
) -> Versions:
    """`pages` are keys and URLs, and `key_at` finds the page with a URL."""
    families = Ledger(
        tables, "", tuple[str, str], lambda place: [(place[0], place[1], 1)]
    )  # the folders, with their sizes
    keys = tables.scratch(str)  # by family, folder and path
    for key, url in pages:
        for found in _folders_in(url):
            parent, name, path = url[: found.start()], found["name"] or "", url[found.end() :]
            # The current version often has no folder of its own.
            for folder, its in ((found[0], key), ("", key_at(parent + path) if path and not name else None)):
                if its and (place := f"{parent} {name}\n{folder}\n{path}") not in keys:
                    keys[place] = its
                    families.give(place, [(f"{parent} {name}", folder)])
    old = {}
    for family in families:
        if len(sizes := families.of(family) or {}) > 1:
            in_order = _in_order(sizes, lambda folder: keys.under(f"{family}\n{folder}\n"), load)  # noqa: B023
            for newer, folder in enumerate(in_order[1:], 1):
                old[family.rpartition(" ")[0] + folder] = Version(folder.rstrip("/"), newer)
    return Versions(dict(sorted(old.items())))


def _folders_in(url: str) -> Iterator[re.Match[str]]:
    return _FOLDER.finditer(url.partition("?")[0])


def _in_order(folders: dict[str, int], pages_in: Callable[[str], _Pages], load: Callable[[str], Content]) -> list[str]:
    """The versions among these folders, the newest first. Each is compared with the one before it."""
    are_numbers = all(folder.rstrip("/").rpartition("-")[2].isdecimal() for folder in folders if folder)
    needed = MIN_SHARED_BY_NUMBERS if are_numbers else 1
    large = [folder for folder, size in folders.items() if size >= needed]
    newest_first = heapq.nlargest(_MAX_COMPARED, large, key=lambda folder: (_recency(folder), folder))
    for first in range(min(3, len(newest_first))):  # the newest by its name may be no version at all
        versions = [newest_first[first]]
        for folder in newest_first[first + 1 :]:
            others = dict.fromkeys((versions[-1], versions[0]))
            if any(_are_versions(pages_in(folder), pages_in(other), needed, load) for other in others):
                versions.append(folder)
        if len(versions) > 1:
            return versions
    return []


def _recency(folder: str) -> tuple[float, ...]:
    if not (found := _FOLDER.search(f"x/{folder}")):
        return 2, len(_RELEASED)
    if (word := found["version"].lower()) in _RELEASED:
        return 2, _RELEASED.index(word)
    if not found["number"]:
        return (-1,)
    # /3/ is the newest of 3.x.
    return 0 if found["early"] else 1, *map(int, re.split("[._]", found["number"])), math.inf


def _are_versions(one: _Pages, other: _Pages, needed: int, load: Callable[[str], Content]) -> bool:
    by_path = (list(same) for _, same in itertools.groupby(heapq.merge(one, other, key=_PATH), _PATH))
    pairs = ((same[0][1], same[-1][1], same[0][0]) for same in by_path if len(same) > 1)
    shared = heapq.nsmallest(max(needed, _SAMPLED), pairs)  # keys are hashes, so these are drawn by lot
    # Folders with one page each are the notes of releases, or the sections of a book.
    if len(shared) < needed or all(path in ("", "index.html") for *_, path in shared):
        return False
    ours, theirs = (_own_words([load(pair[side]) for pair in shared[:_SAMPLED]]) for side in (0, 1))
    compared = [(a, b) for a, b in zip(ours, theirs, strict=True) if a and b]
    alike = sum(len(a & b) >= _SAME_WORDS * min(len(a), len(b)) for a, b in compared)
    return 2 * alike >= max(1, len(compared))


def _own_words(contents: list[Content]) -> list[set[str]]:
    """Without links and the lines that all these pages have, since the template is not known yet."""
    lines = [{block.text for block in each.blocks if 2 * block.linked < len(block.text)} for each in contents]
    common = set.intersection(*lines) if len(lines) > 1 else set()
    return [words(*heapq.nsmallest(_MAX_BLOCKS, its - common)) for its in lines]
