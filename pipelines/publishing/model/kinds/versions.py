"""Finds the folders that hold versions of one manual, such as /v3.9/, /v3.12/ and /latest/, and puts them in order.

A number in a URL is as often a year, a page or a product. Folders are versions only if the same paths in them hold
much the same text.
"""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import msgspec

from catalog.content import Content
from pipelines.publishing.model.wording import words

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

_Pages = dict[str, str]  # keys, by the path below a folder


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


def learn_versions(pages: Iterable[tuple[str, str]], load: Callable[[str], Content]) -> Versions:
    """`pages` are keys and URLs."""
    keys = {url: key for key, url in pages}
    families: dict[tuple[str, str], dict[str, _Pages]] = defaultdict(lambda: defaultdict(dict))
    for url, key in keys.items():
        for found in _folders_in(url):
            parent, name, path = url[: found.start()], found["name"] or "", url[found.end() :]
            families[parent, name][found[0]][path] = key
            # The current version often has no folder of its own.
            if path and not name and (current := keys.get(parent + path)):
                families[parent, name][""][path] = current
    old = {}
    for (parent, _), folders in families.items():
        if len(folders) > 1:
            for newer, folder in enumerate(_in_order(folders, load)):
                if newer:
                    old[parent + folder] = Version(folder.rstrip("/"), newer)
    return Versions(dict(sorted(old.items())))


def _folders_in(url: str) -> Iterator[re.Match[str]]:
    return _FOLDER.finditer(url.partition("?")[0])


def _in_order(folders: dict[str, _Pages], load: Callable[[str], Content]) -> list[str]:
    """The versions among these folders, the newest first. Each is compared with the one before it."""
    are_numbers = all(folder.rstrip("/").rpartition("-")[2].isdecimal() for folder in folders if folder)
    needed = MIN_SHARED_BY_NUMBERS if are_numbers else 1
    large = [folder for folder, pages in folders.items() if len(pages) >= needed]
    newest_first = heapq.nlargest(_MAX_COMPARED, large, key=lambda folder: (_recency(folder), folder))
    for first in range(min(3, len(newest_first))):  # the newest by its name may be no version at all
        versions = [newest_first[first]]
        for folder in newest_first[first + 1 :]:
            others = dict.fromkeys((versions[-1], versions[0]))
            if any(_are_versions(folders[folder], folders[other], needed, load) for other in others):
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
    shared = one.keys() & other.keys()
    # Folders with one page each are the notes of releases, or the sections of a book.
    if len(shared) < needed or not shared - {"", "index.html"}:
        return False
    paths = heapq.nsmallest(_SAMPLED, shared, key=one.__getitem__)  # keys are hashes, so these are drawn by lot
    ours, theirs = (_own_words([load(pages[path]) for path in paths]) for pages in (one, other))
    compared = [(a, b) for a, b in zip(ours, theirs, strict=True) if a and b]
    alike = sum(len(a & b) >= _SAME_WORDS * min(len(a), len(b)) for a, b in compared)
    return 2 * alike >= max(1, len(compared))


def _own_words(contents: list[Content]) -> list[set[str]]:
    """Without links and the lines that all these pages have, since the template is not known yet."""
    lines = [{block.text for block in each.blocks if 2 * block.linked < len(block.text)} for each in contents]
    common = set.intersection(*lines) if len(lines) > 1 else set()
    return [words(*heapq.nsmallest(_MAX_BLOCKS, its - common)) for its in lines]
