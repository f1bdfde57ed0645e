"""Queries with known answers, from the index that a manual's authors wrote.

Those of DocBook, Sphinx, Texinfo and LaTeX2HTML are read.
"""

import itertools
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urldefrag

import lxml.html
from lxml.html import HtmlElement
from selectolax.lexbor import LexborHTMLParser

INDEXES = ["bookindex.html", "genindex-all.html", "genindex.html", "Concept-Index.html"]
_NUMBERED_INDEX = re.compile(rb"<TITLE>Index</TITLE>.*<DL class=\"COMPACT\">", re.DOTALL)  # LaTeX2HTML names no file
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
    page = lxml.html.fromstring(LexborHTMLParser(index.read_bytes()).html)  # lxml would nest an unclosed <dt>
    for entry in page.xpath("//div[@class='indexdiv']//dt | //table[contains(@class, 'index')]//li"):
        above = entry.xpath("ancestor::li | ancestor::dd/preceding-sibling::dt[1]")
        # Sphinx's brackets name the owner of this one entry, and not that of the entries under it.
        parts = [_ASIDE.sub("", _written(parent)) for parent in above]
        parts.append(_ASIDE.sub(lambda aside: f" {aside[1] or aside[2] or ''}", _written(entry)))
        text = " ".join(_WORD.findall(" ".join(parts)))
        yield text, {urldefrag(link.get("href")).url for link in _own_links(entry)}
    for entry in page.xpath("//table[@class='index-cp']//td[2][a] | //dl[@class='COMPACT']/dt[a]"):
        links = _own_links(entry)  # in Texinfo and LaTeX2HTML too, the entry is its first link
        text = " ".join(_WORD.findall(_ASIDE.sub("", links[0].text_content()))) if links else ""
        yield text, {urldefrag(link.get("href")).url for link in links}


def index_of(manual: Path) -> Path:
    numbered = (path for path in sorted(manual.glob("node*.html")) if _NUMBERED_INDEX.search(path.read_bytes()))
    if index := next(itertools.chain(filter(Path.exists, map(manual.joinpath, INDEXES)), numbered), None):
        return index
    raise SystemExit(f"{manual} has no index: none of {', '.join(INDEXES)} is there.")


def misspelt(text: str, chance: random.Random) -> str:
    """With one inner letter of one long word swapped, dropped or doubled."""
    word = chance.choice(list(_MISSPELLABLE.finditer(text)))
    at = chance.choice([at for at in range(word.start() + 1, word.end() - 1) if text[at] != text[at + 1]])
    letter, following = text[at : at + 2]
    return text[:at] + chance.choice([following + letter, following, letter * 2 + following]) + text[at + 2 :]


def queries(manual: Path, count: int, seed: int) -> list[Query]:
    """`count` entries as they are written, and half as many others with a typo."""
    answers: dict[str, set[str]] = defaultdict(set)
    for text, pages in _entries(index_of(manual)):
        answers[text] |= pages
    texts = sorted(text for text, pages in answers.items() if len(text) > 2 and 0 < len(pages) <= MOST_PAGES)
    chance = random.Random(seed)
    chance.shuffle(texts)
    others = [text for text in texts[count:] if _MISSPELLABLE.search(text)][: count // 2]
    return [
        *(Query("terms", text, frozenset(answers[text])) for text in texts[:count]),
        *(Query("typos", misspelt(text, chance), frozenset(answers[text])) for text in others),
    ]
