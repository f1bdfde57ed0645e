"""Whether to believe a rel=canonical link.

A page that says nothing beyond its target is believed, unless that is a home page which quotes it among others.
One that adds a few words is believed too, unless the link has the look of a common mistake: then those words are
likely to be all that the page is about.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from catalog.content import Content
from pipelines.publishing.model.copies.wording import steady_sentences, steady_title, words

FEW_WORDS = 8
FEW_SHARE = 0.1
# More pages than this, each with words of its own, are a section with one link in its template.
MAX_VERSIONS = 4

_PAGE_NUMBER = re.compile(
    r"[/?&_-](?:\w*page(?:d|_?n[a-z]*|_?index)?|pg|p|start|offset|skip|from|seite|pagina)[=/_-]?0*(\d+)", re.IGNORECASE
)
_FOLDER_PAGE = re.compile(r"(?<=/)(?:index|default|home)(?:\.\w+)?$", re.IGNORECASE)
_PRINT_VIEW = re.compile(r"[/?&=._-](?:print\w*|amp|mobile)\b", re.IGNORECASE)


class _Wording(NamedTuple):
    title: set[str]
    text: set[str]


def believed(target: str, target_url: str, sources: Mapping[str, str], load: Callable[[str], Content]) -> list[str]:
    """The keys among `sources` (key to URL), which all name the target as canonical, that are versions of it."""
    original = _wording(load(target))
    known = original.title | original.text
    same, similar = [], []
    differing: set[frozenset[str]] = set()
    for key, url in sources.items():
        page = _wording(load(key))
        if not (added := (page.title | page.text) - known):
            if not (_names_its_home(url, target_url) and _is_excerpt(page, original)):
                same.append(key)
            continue
        if len(differing) <= MAX_VERSIONS:
            differing.add(frozenset(added))
        if _is_similar(page, original, added) and not _looks_mistaken(url, target_url):
            similar.append(key)
    return same + similar if len(differing) <= MAX_VERSIONS else same


def _wording(content: Content) -> _Wording:
    return _Wording(words(steady_title(content.title)), words(*steady_sentences(content)))


def _is_similar(page: _Wording, original: _Wording, added: set[str]) -> bool:
    retitled = bool(page.title & added and original.title - page.title - page.text)
    shared = len(page.text & original.text)
    return (
        not retitled
        and len(added) <= max(FEW_WORDS, FEW_SHARE * len(page.text))
        and 2 * shared >= max(1, min(len(page.text), len(original.text)))
    )


def _is_excerpt(page: _Wording, original: _Wording) -> bool:
    return bool(page.text) and len(original.text - page.text) > min(FEW_WORDS, FEW_SHARE * len(original.text))


def _looks_mistaken(url: str, target_url: str) -> bool:
    """A later page of a series names the first, or a page names the home of its site or section."""
    return _page_numbers(url) != _page_numbers(target_url) or _names_its_home(url, target_url)


def _names_its_home(url: str, target_url: str) -> bool:
    path, home = _path(url), _path(target_url)
    if not (path + "/").startswith(home.rstrip("/") + "/") or "?" in target_url or _PRINT_VIEW.search(url):
        return False
    # A query on the site's home page usually selects the content; on another page, usually a view of it.
    return path.rstrip("/") != home.rstrip("/") or (home == "/" and "?" in url)


def _page_numbers(url: str) -> list[str]:
    return [number for number in _PAGE_NUMBER.findall(url) if number not in ("0", "1")]


def _path(url: str) -> str:
    return _FOLDER_PAGE.sub("", "/" + "".join(url.partition("?")[0].split("/", 3)[3:]))
