"""Queries with known answers, from the index that a manual's authors wrote. DocBook's and Sphinx's are read."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urldefrag

import lxml.html
from lxml.html import HtmlElement

INDEXES = ["bookindex.html", "genindex-all.html", "genindex.html"]
MOST_PAGES = 3  # an entry that points to more has no right answer
_WORD = re.compile(r"\w[\w./-]*\w|\w")
_ASIDE = re.compile(r"\((?:in module |class in )([\w.]+)\)|\(([\w.]+) (?:class |static )?(?:method|attribute)\)|\(.*\)")
_MISSPELLABLE = re.compile(r"(?<![\w./-])[a-z]{6,}(?![\w./-])")


@dataclass(frozen=True)
class Query:
    kind: str
    text: str
    pages: frozenset[str]


def _own_links(entry: HtmlElement) -> list[HtmlElement]:
    return [link for link in entry.findall("a") if urldefrag(link.get("href", "")).url]


def _written(entry: HtmlElement) -> str:
    """DocBook writes the entry and then links to titles. In Sphinx the entry is its first link."""
    return (entry.text or "").strip() or "".join(link.text_content() for link in entry.findall("a")[:1])


def _entries(index: Path) -> Iterator[tuple[str, set[str]]]:
    for entry in lxml.html.parse(index).xpath("//div[@class='indexdiv']//dt | //table[contains(@class, 'index')]//li"):
        above = entry.xpath("ancestor::li | ancestor::dd/preceding-sibling::dt[1]")
        # Sphinx's brackets name the owner of this one entry, and not that of the entries under it.
        parts = [_ASIDE.sub("", _written(parent)) for parent in above]
        parts.append(_ASIDE.sub(lambda aside: f" {aside[1] or aside[2] or ''}", _written(entry)))
        text = " ".join(_WORD.findall(" ".join(parts)))
        yield text, {urldefrag(link.get("href")).url for link in _own_links(entry)}


def misspelt(text: str, chance: random.Random) -> str:
    """With one inner letter of one long word swapped, dropped or doubled."""
    word = chance.choice(list(_MISSPELLABLE.finditer(text)))
    at = chance.choice([at for at in range(word.start() + 1, word.end() - 1) if text[at] != text[at + 1]])
    letter, following = text[at : at + 2]
    return text[:at] + chance.choice([following + letter, following, letter * 2 + following]) + text[at + 2 :]


def queries(manual: Path, count: int, seed: int) -> list[Query]:
    """`count` entries as they are written, and half as many others with a typo."""
    index = next((manual / name for name in INDEXES if (manual / name).exists()), None)
    if index is None:
        raise SystemExit(f"{manual} has no index: none of {', '.join(INDEXES)} is there.")
    answers: dict[str, set[str]] = defaultdict(set)
    for text, pages in _entries(index):
        answers[text] |= pages
    texts = sorted(text for text, pages in answers.items() if len(text) > 2 and 0 < len(pages) <= MOST_PAGES)
    chance = random.Random(seed)
    chance.shuffle(texts)
    others = [text for text in texts[count:] if _MISSPELLABLE.search(text)][: count // 2]
    return [
        *(Query("terms", text, frozenset(answers[text])) for text in texts[:count]),
        *(Query("typos", misspelt(text, chance), frozenset(answers[text])) for text in others),
    ]
