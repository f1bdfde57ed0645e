"""Fold exact copies, and pages whose rel=canonical can be believed. The result does not depend on the order."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from catalog.content import Block, Content
from catalog.language.languages import guess
from pipelines.publishing.model.copies.canonicals import believed
from pipelines.publishing.model.copies.wording import is_comparable
from sites.urls.address import is_tracked, without_session

Load = Callable[[str], Content]
Age = Callable[[str], int]  # of a URL: how many newer versions its manual has
Preference = tuple[int, int, int, bool, str]

CANONICAL_VERSION = "by its rel=canonical link a version"

_LANGUAGE_IN_URL = re.compile(r"(?:/|[?&]lang\w*=)([a-z]{2})(?:[-_][A-Za-z]{2,4})?(?=[/&]|$)")


class Fold(NamedTuple):
    winner: str  # a key that is not folded itself
    reason: str  # completes "It is ... of URL"


class _Seen(NamedTuple):
    url: str
    canonical: str
    digest: bytes | None  # None for a page without text, which is a copy of nothing
    foreign: bool


def text_hash(blocks: Iterable[Block]) -> str:
    """32 hex digits that depend on the text alone."""
    text = "\n".join([block.text for block in blocks])
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def digest_of(content: Content) -> bytes | None:
    """Equal for exact copies."""
    if not is_comparable(content):
        return None
    parts = (content.type, content.title, content.description, content.keywords, text_hash(content.blocks))
    return hashlib.blake2b(
        repr((*parts, content.fields) if content.fields else parts).encode(), digest_size=16
    ).digest()


def preference(url: str, canonical: int, foreign: bool = False, age: int = 0) -> Preference:
    """The least wins: the canonical page, the newest version, the shortest URL, the right language's folder."""
    return -canonical, age, len(url), foreign, url


def is_foreign(url: str, content: Content) -> bool:
    """Whether the URL names a language that is not the page's, as /da/ does for a page that awaits translation."""
    if not (named := _LANGUAGE_IN_URL.findall(url)):
        return False
    return (content.language or guess(" ".join([block.text for block in content.blocks[:40]]))) not in named


class Copies:
    """Observe every page, then call `folds`, and only then `shown_url` and `is_canonical`."""

    def __init__(self, resolve: Callable[[str], str | None], key_of: Callable[[str], str] | None = None) -> None:
        """`resolve` gives the key of the indexable page at which a URL ends, after redirects, or None.

        With `key_of`, a URL's own key, a canonical URL that redirects is never the one shown.
        """
        self._resolve, self._key_of = resolve, key_of or resolve
        self._pages: dict[str, _Seen] = {}
        self._spellings: dict[str, list[str]] = defaultdict(list)  # by key, the believed canonical URLs that lead there
        self._follows: dict[str, str] = {}  # from a key to the other page that it rightly names as canonical

    def observe(self, key: str, url: str, content: Content) -> None:
        self._pages[key] = _Seen(without_session(url), content.canonical, digest_of(content), is_foreign(url, content))

    def observe_alone(self, key: str, url: str, canonical: str) -> None:
        """The only page, which is compared with no other."""
        self._pages[key] = _Seen(without_session(url), canonical, None, False)

    def folds(self, load: Load, age: Age = lambda url: 0) -> dict[str, Fold]:
        """By losing key. `load` rereads a page, and is called only for both ends of a canonical link."""
        self._judge_canonicals(load)
        named = set(self._follows.values())

        def rank(key: str) -> tuple[bool, Preference, str]:
            standing = 2 if key in named else self.is_canonical(key)
            url = self.shown_url(key)
            return key in self._follows, preference(url, standing, self._pages[key].foreign, age(url)), key

        folds = {}
        for group in _connected([*self._follows.items(), *self._equal_pairs()]):
            winner, *losers = sorted(group, key=rank)
            folds.update({loser: Fold(winner, self._reason(loser, winner)) for loser in losers})
        return folds

    def shown_url(self, key: str) -> str:
        """The accepted canonical spelling, else the URL that was observed. Neither keeps a session id."""
        page = self._pages[key]
        # Some pages name whatever URL they were asked for, tracking parameters included.
        spellings = [url for url in self._spellings.get(key, ()) if self._key_of(url) == key and not is_tracked(url)]
        if page.canonical in spellings:
            return without_session(page.canonical)
        return without_session(min(spellings, key=lambda url: preference(url, True), default=page.url))

    def is_canonical(self, key: str) -> bool:
        return key in self._spellings

    def _judge_canonicals(self, load: Load) -> None:
        claims: dict[str, dict[str, str]] = defaultdict(dict)
        for key, page in self._pages.items():
            if page.canonical and (target := self._resolve(page.canonical)) and target in self._pages:
                claims[target][key] = page.url
        for target, sources in claims.items():
            itself = [target] if sources.pop(target, None) else []
            others = believed(target, self._pages[target].url, sources, load) if sources else []
            self._follows.update(dict.fromkeys(others, target))
            if spellings := {self._pages[key].canonical for key in itself + others}:
                self._spellings[target] = list(spellings)

    def _equal_pairs(self) -> Iterator[tuple[str, str]]:
        first: dict[bytes, str] = {}
        for key, page in self._pages.items():
            if page.digest and (earlier := first.setdefault(page.digest, key)) != key:
                yield key, earlier

    def _reason(self, loser: str, winner: str) -> str:
        digest = self._pages[loser].digest
        if digest and digest == self._pages[winner].digest:
            return "an exact copy"
        return CANONICAL_VERSION if loser in self._follows else "a copy of another version"


def _connected(pairs: Iterable[tuple[str, str]]) -> Iterator[set[str]]:
    """The groups of keys that the pairs join. Chains and loops of any length are one group each."""
    neighbours = defaultdict(list)
    for one, other in pairs:
        neighbours[one].append(other)
        neighbours[other].append(one)
    while neighbours:
        start, waiting = neighbours.popitem()
        group = {start}
        while waiting:
            group.add(key := waiting.pop())
            waiting += neighbours.pop(key, ())
        yield group
