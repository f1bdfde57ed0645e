"""Tells a title that was left in a document's properties from its own, by what the document itself says."""

import re

from catalog.content import Content
from pipelines.extractors.written_dates import month_of

OPENING_BLOCKS = 12
ENOUGH_CHARACTERS = 500  # In less text than this, a word may be missing by chance.
SEARCHED_CHARACTERS = 100_000
STEM = 5

# People make these by saving an older file under a new name. In the other types a title is typed where it is seen.
_TYPES = {"pdf", "doc", "docx", "odt", "rtf", "ppt", "pptx", "odp"}
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"\d+")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_FILE_NAME = re.compile(r"\S*[^\W_]_[^\W_]\S*|\S+\.[a-z][a-z\d]{1,5}")


def drop_leftover_title(content: Content) -> None:
    """Publishing then takes the text of links, or the heading."""
    if not content.title or content.type not in _TYPES:
        return
    title, text = content.title.casefold(), _text(content)
    if title in text or not text:
        return
    heading = _cover(content)
    if heading and _names_another_issue(title, heading, content.language):
        content.title = ""
    elif _FILE_NAME.fullmatch(content.title) or (len(heading.split()) > 1 and _is_unrelated(title, text)):
        # It may still be what someone calls the file.
        content.keywords = ", ".join(filter(None, (content.keywords, content.title)))
        content.title = ""


def _text(content: Content) -> str:
    return " ".join(block.text for block in content.blocks[:2000])[:SEARCHED_CHARACTERS].casefold()


def _cover(content: Content) -> str:
    """The heading with which the document opens, and a short line below it, where a date often stands."""
    blocks = content.blocks[:OPENING_BLOCKS]
    is_slides = content.type in ("ppt", "pptx", "odp")
    for position, block in enumerate(blocks):
        if block.kind == "h1" or (is_slides and block.kind == "h2"):
            below = [line.text for line in blocks[position + 1 : position + 2] if len(line.text) <= 60]
            return " ".join([block.text, *below]).casefold()
    return ""


def _names_another_issue(title: str, heading: str, language: str) -> bool:
    """Both name one series, and the heading has another year, number or month in place of the title's."""
    if not any(stem in heading for stem in _stems(title)):
        return False
    declared, printed = _issue(title, language), _issue(heading, language)
    return any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in zip(declared, printed, strict=True))


def _issue(text: str, language: str) -> tuple[set[int], set[int], set[int]]:
    numbers = {int(number) for number in _NUMBER.findall(text)}
    years = {number for number in numbers if 1900 < number < 2100}
    months = {month_of(word, language) for word in _WORD.findall(text) if len(word) > 2} - {0}
    # Beside the name of a month, a number is a day.
    return years, set() if months else numbers - years, months


def _is_unrelated(title: str, text: str) -> bool:
    stems = _stems(title)
    return len(text) >= ENOUGH_CHARACTERS and bool(stems) and not any(stem in text for stem in stems)


def _stems(title: str) -> list[str]:
    """Short words are in any text, and an ending may differ."""
    stems = []
    for word in _WORD.findall(title):
        if _UNSPACED.match(word):
            stems += [word[n : n + 2] for n in range(len(word) - 1)]
        elif len(word) >= STEM:
            stems.append(word[:STEM])
    return stems or _WORD.findall(title)
