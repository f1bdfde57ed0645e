"""Gathers what other pages call a page, and how many link to it. Only pages that all its visitors may see count."""

import functools
from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple

from catalog.content import Link
from pipelines.publishing.model.circles import among
from pipelines.publishing.model.keeping.ledgers import Groups, Ledger
from pipelines.publishing.model.keeping.tables import Tables
from sites.audience import OPEN, Audience, is_within

MAX_TEXTS = 40
MAX_TEXT_LENGTH = 120
# How many distinct texts are counted for one page.
_MAX_COUNTED = 400
# A text that leads to more pages than this, such as "Next" or "Read more", describes none of them.
_MAX_MEANINGS = 8
_HOPELESS = 64

# Words that tell what to do with a link, not where it leads.
_EMPTY_TEXTS = frozenset({
    "back", "click here", "continue", "continue reading", "details", "download", "go", "here", "learn more", "link",
    "more", "more info", "more information", "next", "next page", "open", "pdf", "prev", "previous", "previous page",
    "read more", "see more", "this", "this link", "this page", "top", "up", "view",
})  # fmt: skip
_ORNAMENTS = " «»‹›<>←→↑↓▸►|·•…,;:!"

# A URL, a text, its weight, whether it is the page's first for that target, and the audience of that page
_Vote = tuple[str, str, int, bool, Audience]
_PAGES = ""  # the item that counts the linking pages


class Inbound(NamedTuple):
    texts: list[str]  # distinct, the most used first
    count: int  # type: ignore[assignment]  # the linking pages, rounded down to a power of two


class LinkTexts:
    """`add` pages, `gather` for those that they link to, then ask. The answers do not depend on the order.

    Votes go to the key that a link names, so they need no change when that becomes a redirect or a copy.
    """

    def __init__(self, tables: Tables, key_of: Callable[[str], str]) -> None:
        self._key_of = key_of
        self._votes = Ledger(tables, "votes", tuple[str, str, int, bool, Audience], self._spread)
        self._meanings = Groups(tables, "meanings", _HOPELESS, forgets=True)
        self._gathered = tables.scratch(Inbound)  # with the vague texts still in
        self._is_vague = functools.lru_cache(4096)(lambda text: _is_vague(self._meanings.of(text)))

    def add(
        self, source: str, links: list[Link], dropped: Container[int], itself: Container[str], audience: Audience = OPEN
    ) -> None:
        """A page has one vote for each text. In running text it weighs more than in a menu, which repeats itself."""
        keys = {url: self._key_of(url) for url in dict.fromkeys([link.url for link in links])}
        spellings = {key: url for url, key in reversed(keys.items()) if key not in itself}
        votes: dict[tuple[str, str], int] = {}
        for link in links:
            if url := spellings.get(keys[link.url]):
                if link.block not in dropped:
                    votes[url, link.text] = 4
                else:
                    votes.setdefault((url, link.text), 1)
        firsts = dict(reversed(votes.keys()))
        given = [(url, text, vote, firsts[url] == text, audience) for (url, text), vote in votes.items()]
        self._votes.give(source, given)

    def changed_targets(self) -> Iterable[str]:
        return self._votes.changes()

    def gather(self, target: str, keys: list[str], audience: Audience = OPEN) -> None:
        """`keys` are all that lead to it, or none if it is no page."""
        self._gathered[target] = found = self._counted(keys, audience)
        self._meanings.give(target, [among(audience, text) for text in sorted(found.texts)])

    def redefined(self) -> Iterator[str]:
        """The pages of each text that has just become too vague, or clear again."""
        for text, before in self._meanings.changes().items():
            if _is_vague(now := self._meanings.of(text)) != _is_vague(before):
                yield from now or before

    def of(self, keys: list[str], audience: Audience = OPEN) -> Inbound:
        """The first of `keys` is the page's own."""
        found, texts = self._gathered.get(keys[0]) or self._counted(keys, audience), dict[str, str]()
        for text in found.texts:
            if not self._is_vague(among(audience, text)):
                texts.setdefault((name := _name(text)).casefold(), name)
                if len(texts) == MAX_TEXTS:
                    break
        return Inbound(list(texts.values()), found.count)

    def _counted(self, keys: list[str], audience: Audience) -> Inbound:
        """The shortest texts that say something."""
        uses: dict[str, int] = {}
        for key in keys:
            for item, count in (self._votes.of(key) or {}).items():
                lenders, _, text = item.partition("\n")
                if is_within(audience, lenders):
                    uses[text] = uses.get(text, 0) + count
        shortest = sorted(sorted(uses), key=len)[:_MAX_COUNTED] if len(uses) > _MAX_COUNTED else uses
        # Uses are rounded as the count is, so that one more link seldom changes the order.
        ranked = sorted([(-uses[text].bit_length(), text) for text in shortest if says_something(_name(text))])
        return Inbound([text for _, text in ranked], 1 << uses.get(_PAGES, 0).bit_length() >> 1)

    def _spread(self, vote: _Vote) -> Iterator[tuple[str, str, int]]:
        url, text, weight, is_first, audience = vote
        key = self._key_of(url)
        if is_first:
            yield key, among(audience, _PAGES), 1
        if text:
            yield key, among(audience, text), weight


def _is_vague(targets: dict[str, int] | None) -> bool:
    return targets is None or len(targets) > _MAX_MEANINGS


def _name(text: str) -> str:
    return text[:MAX_TEXT_LENGTH].strip(_ORNAMENTS)


def says_something(name: str) -> bool:
    return any(map(str.isalpha, name)) and name.casefold().rstrip(".") not in _EMPTY_TEXTS
