"""Gives every page and document a title."""

import re
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from catalog.content import Content

MAX_TITLE = 200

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


def title_of(url: str, content: Content, link_texts: Sequence[str]) -> str:
    """The declared title, else link text, the first heading or the file name. A web page prefers its heading."""
    title = "" if _PLACEHOLDER.fullmatch(content.title) else content.title.strip()
    if not title:
        linked, heading = _best_link_text(link_texts), _first_heading(content)
        named = heading or linked if content.type == "html" else linked or heading
        title = named or content.file_name or _file_name(url)
    return title if len(title) <= MAX_TITLE else title[: MAX_TITLE - 1].rsplit(" ", 1)[0] + "…"


def _best_link_text(texts: Sequence[str]) -> str:
    names = (_FILE_NOTE.sub("", text) for text in texts)
    return next(filter(_is_name, names), "")


def _is_name(text: str) -> bool:
    return (
        sum(map(str.isalpha, text)) >= 2 and not _ADDRESS.fullmatch(text) and not _PROMPT.fullmatch(text.lstrip("(["))
    )


def _first_heading(content: Content) -> str:
    """A heading that is all link is the site's name or part of a menu. An h1 beats those before it."""
    headings = [block for block in content.blocks if block.kind in _HEADINGS and block.text not in content.masked]
    if content.type in ("html", "pdf"):  # in Word, the level of a heading says less than its place
        headings.sort(key=lambda block: (block.linked >= len(block.text), block.kind != "h1"))
    return headings[0].text if headings else ""


def _file_name(url: str) -> str:
    parts = urlsplit(url)
    return " ".join(unquote(parts.path.rstrip("/").rpartition("/")[2]).split()) or parts.netloc or url
