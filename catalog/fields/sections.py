"""A page's place in its site, as keys: one for each folder or breadcrumb above it, and one for itself.

They depend on the page alone. Which of them are sections, and what those are called, is found when searching, from
the pages that the visitor may see.
"""

import functools
from collections.abc import Iterator, Sequence
from urllib.parse import unquote, urlsplit

import regex

MAX_DEPTH = 8
MAX_NAME = 60

# A key is one of these marks, the site's name, and the steps, with GAP between them.
CRUMBS, FOLDERS, FOLDERS_BESIDE_CRUMBS = "c", "f", "b"
GAP = "\t"  # at the end of a key, it marks the page that stands for the folder or the crumb

_OWN_PAGE = regex.compile(r"(?i)(?:index|default)\.\w+|")
_EXTENSION = regex.compile(r"(?i)\.(?:[sx]?html?|php|aspx?|jsp|cfm)$")
_REGIONAL = regex.compile(r"[a-z]{2}[-_](?:[A-Z]{2}|[Hh]an[st]|br|cn|gb|tw|us)")
# Dates, versions, scripts, and the folders of publishing systems.
_SAYS_NOTHING = regex.compile(
    r"(?i)v?[\P{L}x]*|[_.].*|.*\.(?:php|aspx?|cgi|pl|jsp)|latest|stable|current|html"
    r"|assets|cgi-bin|default|fileadmin|files|node|pages?|sites|static|uploads|user_upload|wp-content"
)


def section_keys(site: str, url: str, language: str, trail: Sequence[str]) -> list[str]:
    """`trail` ends with the page's own crumb, which may be empty."""
    *folders, last = unquote(urlsplit(url).path).split("/")
    if private := [place for place, step in enumerate(folders) if step.startswith("_")]:  # such as /_modules/
        folders, last = folders[: private[0]], "."
    if _OWN_PAGE.fullmatch(last) and folders:
        last = folders.pop()
    elif "." in (last := _EXTENSION.sub("", last)):
        last = ""  # a document stands for no folder
    steps = [step for step in map(_step, folders) if _says_something(step, language)]
    own = _step(last) if _says_something(_step(last), language) else ""
    keys = _keys(FOLDERS_BESIDE_CRUMBS if trail else FOLDERS, site, steps, own)
    return [*keys, *_keys(CRUMBS, site, list(map(_step, trail[:-1])), _step(trail[-1]))] if trail else list(keys)


def key_for(mark: str, site: str, steps: Sequence[str]) -> str:
    return GAP.join((mark, site, *steps))


def _keys(mark: str, site: str, steps: Sequence[str], own: str) -> Iterator[str]:
    yield from (key_for(mark, site, steps[:depth]) for depth in range(1, min(len(steps), MAX_DEPTH) + 1))
    if own and len(steps) < MAX_DEPTH:
        yield key_for(mark, site, [*steps, own, ""])


def _step(text: str) -> str:
    return " ".join(text.split())[:MAX_NAME].rstrip()


@functools.lru_cache(1024)
def _says_something(step: str, language: str) -> bool:
    """/it/ is a language on an Italian page, and a department on any other."""
    is_language = regex.split("[-_]", step)[0].lower() == language and len(step) <= 5
    return not (is_language or _REGIONAL.fullmatch(step) or _SAYS_NOTHING.fullmatch(step))
