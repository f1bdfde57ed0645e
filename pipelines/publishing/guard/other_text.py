"""The same URLs with other text, as on a site that was parked or defaced.

Texts are compared as runs of letters. That needs no words, so it works in every script, and it is blind to what a new
theme or another extractor changes: spacing, punctuation, capitals, the order of blocks and the text around them.
"""

import bisect
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping

import regex

from catalog.index.building import Entry
from catalog.index.generations import Size
from pipelines.publishing.guard.loss import ALWAYS_ALLOWED_LOSS, NO_REST

MAX_REPLACED_SHARE = 2 / 3
SAMPLED_PAGES = 60
# A page has other text if less than this share of the old one is left.
MIN_LEFT = 0.25
PIECES = 60
PIECE_LETTERS = 10
# Of less text than this, nothing can be told.
MIN_LETTERS = 12
# On a site of a few pages, a short notice on each may well be rewritten on one day.
MIN_CHARACTERS_OF_A_FEW = 500

_NO_LETTERS = regex.compile(r"\P{L}+")

Texts = Callable[[list[str]], Mapping[str, str]]


class _Changed:
    def __init__(self) -> None:
        self.count = self.characters = 0
        self.sample: list[str] = []  # the lowest keys. Keys are hashes, so these are as good as drawn by lot

    def add(self, key: str, entry: Entry) -> None:
        self.count, self.characters = self.count + 1, self.characters + entry.characters
        bisect.insort(self.sample, key)
        del self.sample[SAMPLED_PAGES:]


def other_text(
    live: Mapping[str, Entry], new: Mapping[str, Entry], live_texts: Texts, new_texts: Texts, rest: Size = NO_REST
) -> str:
    """Why `new` should not replace `live`, or "". Texts are read only if most of them have changed."""
    changed = {"web pages": _Changed(), "pages": _Changed()}
    staying = Counter(dict.fromkeys(changed, rest.pages))
    for key, entry in live.items():
        if entry.characters and (successor := new.get(key)):
            # Whoever defaces a site leaves its documents alone, so the web pages are also judged by themselves.
            for kind in changed if entry.type == "html" else ["pages"]:
                staying[kind] += 1
                if successor.text_hash != entry.text_hash:
                    changed[kind].add(key, entry)
    for kind, pages in changed.items():
        if pages.count <= MAX_REPLACED_SHARE * staying[kind]:
            continue
        sample = pages.sample
        replaced = _replaced(live_texts(sample), new_texts(sample))
        count = round(len(replaced) / len(sample) * pages.count)
        is_substantial = count > 1 and pages.characters >= MIN_CHARACTERS_OF_A_FEW
        if count > MAX_REPLACED_SHARE * staying[kind] and (count > ALWAYS_ALLOWED_LOSS or is_substantial):
            about, example = "About " if len(sample) < pages.count else "", min(live[key].url for key in replaced)
            return f"{about}{count:,} of {staying[kind]:,} {kind} would have other text, such as {example}."
    return ""


def _replaced(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """A page stays if its text does, or its own lines do: the others may be what was left of an old theme."""
    pages_with = Counter(line for text in before.values() for line in set(text.split("\n")))
    replaced = []
    for key, text in before.items():
        own = _letters("".join(line for line in text.split("\n") if 2 * pages_with[line] <= len(before)))
        whole, now = _letters(text), _letters(after[key])
        if max((_share_left(old, now) for old in (whole, own) if len(old) >= MIN_LETTERS), default=1) < MIN_LEFT:
            replaced.append(key)
    return replaced


def _share_left(old: str, new: str) -> float:
    length = min(PIECE_LETTERS, len(old) // 4)
    starts = range(0, len(old) - length + 1, len(old) // PIECES + 1)
    return sum(old[start : start + length] in new for start in starts) / len(starts)


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", unicodedata.normalize("NFKC", text).casefold())
