"""Gathers what other pages call a page, and how many link to it."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from catalog.content import Content
from pipelines.publishing.model.template import Split

MAX_TEXTS = 40
MAX_TEXT_LENGTH = 120
# How many distinct texts are counted for one page.
_MAX_COUNTED = 400
# A text that leads to more pages than this, such as "Next" or "Read more", describes none of them.
_MAX_MEANINGS = 8

# Words that tell what to do with a link, not where it leads.
_EMPTY_TEXTS = frozenset({
    "back", "click here", "continue", "continue reading", "details", "download", "go", "here", "learn more", "link",
    "more", "more info", "more information", "next", "next page", "open", "pdf", "prev", "previous", "previous page",
    "read more", "see more", "this", "this link", "this page", "top", "up", "view",
})  # fmt: skip
_ORNAMENTS = " «»‹›<>←→↑↓▸►|·•…,;:!"


@dataclass(frozen=True, slots=True)
class Inbound:
    texts: list[str]  # distinct, the most used first
    count: int  # the linking pages, rounded down to a power of two


class LinkTexts:
    """Add every page, then ask. The answers do not depend on the order of adding."""

    def __init__(self) -> None:
        self._uses: dict[str, dict[str, int]] = defaultdict(dict)
        self._counts: Counter[str] = Counter()
        self._meanings: dict[str, tuple[str, ...]] = {}

    def add(self, source_key: str, content: Content, split: Split, resolve: Callable[[str], str | None]) -> None:
        targets = {url: resolve(url) for url in {link.url for link in content.links}}
        self._counts.update({target for target in targets.values() if target and target != source_key})
        # A page has one vote for each text. In running text it weighs more than in a menu, which repeats one choice.
        votes: dict[tuple[str, str], int] = {}
        dropped = split.dropped
        for link in content.links:
            if link.text and (target := targets[link.url]) and target != source_key:
                if link.block not in dropped:
                    votes[target, link.text] = 4
                else:
                    votes.setdefault((target, link.text), 1)
        for (target, text), vote in votes.items():
            uses = self._uses[target]
            if text in uses:
                uses[text] += vote
            else:
                self._add_text(target, text, vote)

    def of(self, key: str) -> Inbound:
        uses = self._uses.get(key, {})
        texts: dict[str, str] = {}
        # Uses are rounded as the count is, so that one more link seldom changes the order.
        for text in sorted(_counted(uses), key=lambda text: (-uses[text].bit_length(), text)):
            name = text[:MAX_TEXT_LENGTH].strip(_ORNAMENTS)
            if len(self._meanings[text]) <= _MAX_MEANINGS and says_something(name):
                texts.setdefault(name.casefold(), name)
        count = self._counts[key]
        return Inbound(list(texts.values())[:MAX_TEXTS], 1 << count.bit_length() >> 1)

    def _add_text(self, target: str, text: str, vote: int) -> None:
        meanings = self._meanings.get(text, ())
        if len(meanings) <= _MAX_MEANINGS and target not in meanings:
            self._meanings[text] = (*meanings, target)
        uses = self._uses[target]
        uses[text] = vote
        if len(uses) > 2 * _MAX_COUNTED:
            self._uses[target] = {text: uses[text] for text in _counted(uses)}


def _counted(uses: dict[str, int]) -> list[str]:
    """The shortest texts. Choosing by use instead would depend on which pages came first."""
    return sorted(uses, key=lambda text: (len(text), text))[:_MAX_COUNTED]


def says_something(name: str) -> bool:
    return any(map(str.isalpha, name)) and name.casefold().rstrip(".") not in _EMPTY_TEXTS
