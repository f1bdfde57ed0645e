"""Gives every page and document a title."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import msgspec

from catalog.content import Content

MAX_TITLE = 200
_OPENING = 30  # blocks

_ADDRESS = re.compile(
    r"(?:\w+://|www\.)\S*|\S+\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|txt|md|csv|html?)", re.IGNORECASE
)
# As in "Annual report (PDF, 2 MB)".
_FILE_NOTE = re.compile(
    r"\s*[(\[](?:pdf|docx?|xlsx?|pptx?|word|excel|[\d.,]+ ?[kmg]i?[bo]|[ ,;|–-])++[)\]]$", re.IGNORECASE
)
# What editors put in a new page.
_PLACEHOLDER = re.compile(r"untitled(?: document| page|[- ]?\d+)?|new page \d+|document|no title", re.IGNORECASE)
# A link made of these words alone, as "Download the PDF here" is, names nothing.
_PROMPT = re.compile(
    r"(?:(?:click|here|to|the|this|as|in|a|it|now|download|view|open|read|get|see|print|more|full|file|document|version"
    r"|link|attachment|pdf|docx?|xlsx?|pptx?|word|excel|[\d.,]++ ?[kmg]i?[bo]|hier|klicken|herunterladen|öffnen|mehr"
    r"|datei|als|ici|cliquez|télécharger|voir|le|fichier|aquí|clic|descargar|ver|el|archivo|下载|点击下载)\b\W*+)++",
    re.IGNORECASE,
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


class Names(NamedTuple):
    """What a page offers as its title."""

    declared: str
    heading: str
    subheading: str  # the next heading, if none other is of its level
    file_name: str
    is_html: bool
    shows_title: bool  # a reader sees the declared title in it


class Distinction(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """What tells a page from those with the same title."""

    choice: int | None = None  # among `other_names`
    aside: str = ""  # its version, or the part of its URL that differs


def names_of(content: Content) -> Names:
    """`content` is without the template."""
    declared = "" if _PLACEHOLDER.fullmatch(content.title) else content.title.strip()
    is_html = content.type == "html"
    shows_title = is_html or any(declared.casefold() in block.text.casefold() for block in content.blocks[:_OPENING])
    heading, subheading = _headings(content)
    return Names(_cut(declared), _cut(heading), _cut(subheading), content.file_name, is_html, shows_title)


def title_of(url: str, content: Content, link_texts: Sequence[str], distinction: Distinction | None = None) -> str:
    names = names_of(content)
    title = plain_title(url, names, link_texts)
    if not distinction:
        return title
    if distinction.choice is not None and (name := other_names(title, names, link_texts)[distinction.choice]):
        is_worth_keeping = names.declared and names.shows_title and title.casefold() not in name.casefold()
        title = f"{name} – {title}" if is_worth_keeping else name
    aside = f" ({distinction.aside})" if distinction.aside else ""
    return _cut(title, MAX_TITLE - len(aside)) + aside


def plain_title(url: str, names: Names, link_texts: Sequence[str]) -> str:
    """The declared title, else link text, the first heading or the file name. A web page prefers its heading."""
    if names.declared:
        return names.declared
    linked = _best_link_text(link_texts)
    named = names.heading or linked if names.is_html else linked or names.heading
    return _cut(named or names.file_name or _file_name(url))


def other_names(title: str, names: Names, link_texts: Sequence[str]) -> list[str]:
    """The best first. Each source has its place in the list, which is empty if it adds nothing to the title."""
    linked = _best_link_text([text for text in link_texts if text.casefold() not in title.casefold()])
    if names.is_html:
        offered = [names.heading, names.subheading, linked, ""]
    else:
        offered = [linked, names.heading, names.subheading, names.file_name]
    return ["" if name.casefold() in title.casefold() else name for name in offered]


def _cut(title: str, most: int = MAX_TITLE) -> str:
    return title if len(title) <= most else title[: most - 1].rsplit(" ", 1)[0] + "…"


def _best_link_text(texts: Sequence[str]) -> str:
    names = (_FILE_NOTE.sub("", text) for text in texts)
    return next(filter(_is_name, names), "")


def _is_name(text: str) -> bool:
    return (
        sum(map(str.isalpha, text)) >= 2 and not _ADDRESS.fullmatch(text) and not _PROMPT.fullmatch(text.lstrip("(["))
    )


def _headings(content: Content) -> tuple[str, str]:
    """A heading that is all link is the site's name or part of a menu. An h1 beats those before it."""
    headings = [block for block in content.blocks if block.kind in _HEADINGS and block.text not in content.masked]
    if content.type in ("html", "pdf"):  # in Word, the level of a heading says less than its place
        headings.sort(key=lambda block: (block.linked >= len(block.text), block.kind != "h1"))
    if (
        len(headings) > 1
        and not headings[1].linked
        and sum(each.kind == headings[1].kind for each in headings[1:]) == 1
    ):
        return headings[0].text, headings[1].text
    return headings[0].text if headings else "", ""


def _file_name(url: str) -> str:
    parts = urlsplit(url)
    return " ".join(unquote(parts.path.rstrip("/").rpartition("/")[2]).split()) or parts.netloc or url
