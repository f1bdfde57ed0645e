"""What a page lost, and the little that it says instead."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from catalog.content import Content

# In characters
LITTLE = 1000
LITTLE_FOR_A_LONG_PAGE = 4000  # in place of at least twice as much: a stack trace, or a notice in several languages
MAX_TEMPLATE = 6000  # that stay around a notice, links aside
MAX_STOCK_ERROR = 300

MAX_IDS = 6  # that differ from one copy of a notice to the next
MAX_OTHER_WORDS = 0.2

_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+=/.:-]*")
_ID = re.compile(r"\d|[a-z][A-Z].*[A-Z]")
_LABELLED = re.compile(r"(?<=[:#：] )[A-Za-z-]{6,}\.?$")
# These only add to what the site shows: they are believed of one page alone.
_STOCK_ERROR = re.compile(
    r"error establishing a (?:database|redis) connection|briefly unavailable for scheduled maintenance"
    r"|there has been a critical error on (?:this|your) website|the website encountered an unexpected error"
    r"|(?:50\d )?(?:internal server error|bad gateway|service (?:temporarily )?unavailable|gateway time-?out)$"
    r"|(?:just a moment|checking your browser)\W*$|checking your browser before accessing"
)


@dataclass(frozen=True, slots=True)
class Change:
    """Lines are given by their hashes, with their lengths."""

    lost: dict[int, int]
    kept: dict[int, int]  # without links and headings, which a site's template can give for any page
    added: frozenset[int]
    words: frozenset[str]  # of the added lines
    ids: frozenset[str]  # numbers, times and request ids among them
    echoes: frozenset[str]  # the words of the page's address and old title, which a notice may repeat
    is_plain_error: bool  # whatever other pages say

    def says_the_same(self, other: "Change") -> bool:
        echoes, shared = self.echoes | other.echoes, self.words & other.words
        if not shared:
            return not self.added and not other.added
        few_ids = len(self.ids ^ other.ids) <= 2 * min(MAX_IDS, len(shared))
        return few_ids and _are_alike(self.words, other.words, echoes)

    def repeats(self, notice: str) -> bool:
        return _are_alike(self.words, _words([notice]), self.echoes)


def change_of(url: str, old: Content, new: Content) -> Change | None:
    """None for an ordinary edit: the page says much that is new, or little has gone from it."""
    before, after = ({block.text: block for block in content.blocks} for content in (old, new))
    lost, added = [text for text in before if text not in after], [text for text in after if text not in before]
    gone, said = sum(map(len, lost)), sum(map(len, added))
    if not lost or said > max(LITTLE, min(LITTLE_FOR_A_LONG_PAGE, gone // 2)):
        return None
    kept = [
        text
        for text, block in after.items()
        if text in before and 2 * block.linked < len(text) and block.kind != "h1" and text not in old.title
    ]
    lost_words, stays = _words(lost), sum(map(len, kept))
    if stays > MAX_TEMPLATE or 2 * len(lost_words & _words(added)) > len(lost_words):
        return None
    lines = added if new.title == old.title else [new.title, *added]
    is_stock = said <= MAX_STOCK_ERROR and 2 * stays < gone and _is_stock_error(lines)
    words, ids = _words_and_ids(lines)
    return Change(
        lost={hash(text): len(text) for text in lost},
        kept={hash(text): len(text) for text in kept},
        added=frozenset(map(hash, added)),
        words=words,
        ids=ids,
        echoes=_words([unquote(url), old.title]),
        is_plain_error=not (new.blocks or new.links) or (is_stock and not _is_stock_error([old.title, *before])),
    )


def is_beginning(new: Content, old: Content) -> bool:
    """Whether `new` is `old` without its end. Its last line may be cut, or be an error message."""
    whole = [block.text for block in new.blocks[:-1]]
    is_shorter = len(new.blocks) < len(old.blocks) or _length(new) < _length(old)
    return is_shorter and whole == [block.text for block in old.blocks[: len(whole)]]


def _length(content: Content) -> int:
    return sum(len(block.text) for block in content.blocks)


def _are_alike(one: frozenset[str], other: frozenset[str], echoes: frozenset[str]) -> bool:
    differing = len((one ^ other) - echoes)
    return differing <= MAX_OTHER_WORDS * (differing + len(one & other))


def _is_stock_error(lines: list[str]) -> bool:
    return any(_STOCK_ERROR.match(line.lower()) for line in lines)


def _words(lines: Iterable[str]) -> frozenset[str]:
    return frozenset(_WORD.findall(" ".join(lines).casefold()))


def _words_and_ids(lines: list[str]) -> tuple[frozenset[str], frozenset[str]]:
    ids = {token for line in lines for token in _TOKEN.findall(line) if _ID.search(token)}
    bare = (_TOKEN.sub(lambda token: " " if token[0] in ids else token[0], _LABELLED.sub("", line)) for line in lines)
    return _words(bare), frozenset(ids)
