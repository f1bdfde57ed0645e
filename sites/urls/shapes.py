"""What URLs that a site's software makes from one pattern have in common.

A view belongs to the page that links to it: its history, its feed, the way to log in from it. Any URL has a family.
"""

import functools
import re
from typing import NamedTuple
from urllib.parse import unquote_plus, urlsplit

MAX_LENGTH = 1000  # a longer URL is no view
MAX_NAMES = 8

_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"[0-9a-f]{8,}|\d+")
_EXTENSION = re.compile(r"\.[a-z]{2,5}\d?$")
_MODE = re.compile(r"=[^\W\d]{3,}(?:&|$)")
_LANGUAGE = re.compile(r"(?:/|l\w*=)[a-z]{2}(?:[-_][a-z]{2,4})?(?=[/&]|$)")


class View(NamedTuple):
    shape: str  # such as example.org/index.php?action=edit&title=*, where * is the page's name and # any number
    numbers: tuple[str, ...]  # those that the page's name does not account for
    is_plain: bool  # it has the page's name, and no number without a word that says what is done


class _Parts(NamedTuple):
    host: str
    path: str
    parameters: list[tuple[str, str]]

    @property
    def outline(self) -> tuple[object, ...]:
        """What siblings share: the pages of a pager, or the articles in a folder."""
        if self.parameters:
            return _NUMBER.sub("#", self.path), *(name for name, _ in self.parameters)
        return (_NUMBER.sub("#", self.path.rstrip("/").rpartition("/")[0]),)


def view_of(url: str, page: str) -> View | None:
    """None if `url` may be a thing in its own right: a sibling of the page, an item under it, or a translation."""
    if len(url) > MAX_LENGTH or len(page) > MAX_LENGTH:
        return None
    subject, names = _subject(page)
    if "?" not in url and (not names or ("%" not in url and not names.search(url.lower(), url.find("/", 8)))):
        return None
    parts = _parts(url)
    if parts.outline == subject.outline:
        return None
    unnamed = functools.partial(names.sub, "*") if names else str
    path = unnamed(parts.path)
    query = "&".join(f"{name}={unnamed(value)}" for name, value in parts.parameters)
    own = re.findall(_NUMBER, path)
    if not set(own) <= set(_NUMBER.findall(subject.path)):
        return None
    whole = f"{path}?{query}" if query else path
    is_named, has_mode = "*" in whole, bool(_MODE.search(query))
    if not (is_named or has_mode) or any(each not in page.lower() for each in _LANGUAGE.findall(whole)):
        return None
    numbers = tuple(each for each in _NUMBER.findall(query) if each not in _NUMBER.findall(page))
    return View(parts.host + _NUMBER.sub("#", whole), numbers, is_named and (not numbers or has_mode))


def shapes_of(url: str) -> list[str]:
    """Those that a URL may have when it is linked, for one that was found without a link."""
    above = url.partition("?")[0] if "?" in url else url.rstrip("/").rpartition("/")[0]
    view = view_of(url, above) if above.count("/") > 2 else None
    return [family_of(url), *([view.shape] if view else [])]


def family_of(url: str) -> str:
    """Such as example.org/user/*, example.org/node/#/edit or example.org/reply.php?id=*"""
    address, _, query = url[:MAX_LENGTH].partition("://")[2].partition("?")
    host, _, path = address.partition("/")
    folder, slash, name = _NUMBER.sub("#", path.rstrip("/")).rpartition("/")
    if query:
        names = sorted({_NUMBER.sub("#", each.partition("=")[0]) for each in query.split("&")})
        return f"{host}/{folder}{slash}{name}?{'=*&'.join(names)}=*"
    is_action = folder.endswith("#") and name.isalpha()
    return f"{host}/{folder}{slash}{name if is_action or name == '#' else '*'}"


def mentions(url: str, page: str) -> bool:
    """Whether the page's name is in the URL, or in this query."""
    names = _subject(page)[1]
    return bool(names and names.search(unquote_plus(url).lower(), 0 if url[:1] == "?" else url.find("/", 8)))


def _parts(url: str) -> _Parts:
    parts = urlsplit(url)
    pairs = (unquote_plus(each).lower().partition("=")[::2] for each in parts.query.split("&") if each)
    return _Parts(parts.netloc, unquote_plus(parts.path).lower(), sorted(pairs))


@functools.lru_cache(256)
def _subject(page: str) -> tuple[_Parts, "_Names | None"]:
    """A page is named by the values of its query, and by the last name in its path unless that is a program's."""
    parts = _parts(page)
    last = parts.path.rstrip("/").rpartition("/")[2]
    stem = _EXTENSION.sub("", last)
    names = [value for _, value in parts.parameters[:MAX_NAMES]]
    if not names or stem == last:
        names.append(stem)
    words = [found for name in names if (found := _WORD.findall(name))]
    return parts, _Names(words) if words else None


class _Names:
    """Finds a name however its words are joined. Compiling a pattern for each page would cost more than its visit."""

    def __init__(self, names: list[list[str]]) -> None:
        self._names = sorted(names, key=len, reverse=True)

    def sub(self, mark: str, text: str) -> str:
        for name in self._names:
            if name[-1] in text:
                words = list(_WORD.finditer(text))
                plain = [word[0] for word in words]
                for at in range(len(words) - len(name), -1, -1):
                    if plain[at : at + len(name)] == name:
                        text = text[: words[at].start()] + mark + text[words[at + len(name) - 1].end() :]
                        break
        return text

    def search(self, text: str, start: int) -> bool:
        return self.sub("*", text := text[start:]) != text
