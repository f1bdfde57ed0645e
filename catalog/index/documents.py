"""The layout of a generation, and a page as its document."""

import hashlib
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

import es_mappings
from catalog.content import Block
from catalog.fields.layout import indexed, keywords_in
from catalog.fields.sections import section_keys
from catalog.index import lookalikes
from catalog.index.page import Page
from catalog.index.quoting import QUOTED, as_shown, quotable_part
from catalog.index.rights.lending import lent_fields
from catalog.language import codes, languages, words
from sites import robots

DERIVED = (
    "analyzer",
    "stemmed",
    "unquoted_words",
    "lookalikes",
    "work",
    "codes",
    "vocabulary",
    "by_field",
    "sections",
    "lent_texts",
    "lent_title",
)
TEXTS = ("text", "borrowed", "comments")
MAX_LABEL = 300  # characters of a heading or a definition that count as one; the rest counts as text
OPENING = 400  # characters in which a page usually says what it is about
_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_PAGE_EXTENSIONS = frozenset(("html", "htm", "xhtml", "shtml", "php", "asp", "aspx", "jsp", "cfm"))
_FOLDER_PAGES = frozenset(("index", "default"))


def index_body() -> dict[str, Any]:
    """The settings and mappings of a generation. They are the same for every site."""
    body = es_mappings.load("pages")
    analysis = body["settings"]["analysis"]
    for tokenizer in analysis["tokenizer"].values():
        single = f"[{words.SINGLES}][\uff9e\uff9f]?"  # half-width kana carry their voicing in a second character
        classes = {"letter": f"[{words.LETTERS}]", "single": single, "clause_end": f"[{words.CLAUSE_ENDS}]"}
        tokenizer["pattern"] = tokenizer["pattern"].format(**classes)
    analysis["char_filter"]["marks"]["mappings"] += [f"{found}=>{read}" for found, read in words.VARIANTS.items()]
    # Each character filter is a slow pass over the text, so the two lists make one.
    analysis["char_filter"]["marks_and_apostrophes"]["mappings"] += analysis["char_filter"]["marks"]["mappings"]
    languages.add_analyzers(analysis)
    return body


def to_document(page: Page) -> dict[str, Any]:
    """The same page always gives the same document. Empty fields are left out."""
    document, most = _fields(page), robots.max_snippet(page.content.robots)
    if part := quotable_part(page, most):
        shown = {name: value for name, value in _fields(part).items() if name in QUOTED}
        document["quotable"] = shown | ({"max_snippet": most} if most else {})
    if last := robots.unavailable_after(page.content.robots):
        document["unavailable_after"] = last.isoformat(timespec="seconds")
    return with_derived(document)


def _fields(page: Page) -> dict[str, Any]:
    content, address = page.content, urlsplit(page.url)
    text = "\n".join([block.text for block in content.blocks])
    # A heading or a term that is all link names another page: it is an entry in a table of contents.
    labels = [block for block in content.blocks if block.kind != "text" and block.linked < len(block.text)]
    document: dict[str, Any] = {
        "language": content.language or languages.guess(text),
        "date": page.date,
        "year": (page.date or "")[:4],
        "host": address.hostname,
        "description": content.description,
        "keywords": content.keywords,
        "file_name": f"{content.file_name} {_readable(_file_name(address.path))}".strip(),
        "url_words": _readable(f"{address.path} {address.query}").strip(),
        "link_texts": page.link_texts,
        "headings": _distinct(block.text[:MAX_LABEL] for block in labels if block.kind in _HEADINGS),
        "definitions": _distinct(block.text[:MAX_LABEL] for block in labels if block.kind == "term"),
        "anchors": " ".join([block.ids for block in content.blocks if block.ids]),
        "template_text": page.template_text,
        "comments": "\n".join([block.text for block in page.comments]),
        "borrowed": "\n".join(page.borrowed),
        "places": _places([*content.blocks, *page.comments]),
        "has_own_title": page.title == content.title.strip(),
        "audience": page.audience,
        "narrowed": page.narrowed,
        "kind": page.kind,
        "standing": page.standing < 1 and page.standing,
        "listing_names": page.listing_names,
        "version_of": page.version and page.version.work,
        "edition": page.version and page.version.tag,
        "fields": page.fields,
        "currencies": page.currencies,
        "unread_fields": page.unread_fields,
        "trail": content.trail,
    }
    always = {
        "site": page.site,
        "url": page.url,
        "title": page.title,
        "type": content.type,
        "size": page.size,
        "inbound": page.inbound,
        "link_share": round(sum([block.linked for block in content.blocks]) / (len(text) or 1), 2),
        "text": text,
    }
    return always | {name: value for name, value in document.items() if value}


def with_derived(document: dict[str, Any]) -> dict[str, Any]:
    """Add the fields that follow from the others: what the stemmer of the page's language reads.

    It is given each distinct word once, so only one analyzer has to read the whole text.
    """
    analyzer = languages.analyzer_of(document.get("language", ""))
    link_texts = document.get("link_texts", [])
    vocabulary = _vocabulary(document)
    stemmed = {
        "title": {analyzer: document["title"]},
        "headings": {analyzer: [*document.get("headings", []), *link_texts]},
        "opening": {analyzer: f"{document.get('description', '')} {document['text'][:OPENING]}".strip()},
        "words": {analyzer: " ".join([vocabulary, *words.unglued(vocabulary)])},
    }
    derived: dict[str, Any] = {"analyzer": analyzer, "stemmed": stemmed, "work": _work(document)}
    if written := lookalikes.keys_in(f"{document['title']}\n{document['text']}", document.get("definitions", [])):
        derived["lookalikes"] = written
    if numbers := codes.codes_in("\n".join([document["title"], *document.get("template_text", []), document["text"]])):
        derived["codes"] = numbers
    if languages.lists_vocabulary(analyzer):
        derived["vocabulary"] = {analyzer: words.vocabulary(vocabulary)}
    if "fields" in document:
        derived["by_field"] = indexed(document["fields"], document.get("currencies", {}))
    if keys := section_keys(document["site"], document["url"], document.get("language", ""), document.get("trail", [])):
        derived["sections"] = keys
    if "quotable" in document:  # neither completed nor offered as a spelling
        shown = set(words.folded_parts(_vocabulary(as_shown(document))))
        unquoted = " ".join(word for word in vocabulary.split() if not shown.issuperset(words.folded_parts(word)))
        derived["unquoted_words"] = " ".join([unquoted, *words.unglued(unquoted)])
    return document | derived | lent_fields(document)


def _work(document: dict[str, Any]) -> int:
    """Translations share it. Every page has one, or the engine would take all that have none for one work."""
    name = document.get("version_of") or document["url"]
    return int(hashlib.sha256(name.encode(errors="replace")).hexdigest()[:13], 16)


def whole_text(document: Mapping[str, Any]) -> str:
    """All that a reader sees outside the template, whoever wrote it."""
    return "\n".join(filter(None, map(document.get, TEXTS)))


def _vocabulary(document: dict[str, Any]) -> str:
    texts = [document.get(field, "") for field in ("text", "title", "description", "keywords", "file_name", "comments")]
    texts += [*document.get("link_texts", []), *document.get("template_text", [])]
    texts += keywords_in(document.get("fields", {}))
    return " ".join(dict.fromkeys(" ".join(texts).split()))


def _places(blocks: list[Block]) -> list[list[int | str]]:
    """[line, anchor, heading] where either changes or a term is defined. The same heading is left out.

    The lines of `comments` are counted on from those of `text`.
    """
    places: list[list[int | str]] = []
    anchor = heading = ""
    for line, block in enumerate(blocks):
        if block.heading != heading:
            places.append([line, block.anchor, block.heading[:MAX_LABEL]])
        elif block.anchor != anchor or (block.kind == "term" and block.linked < len(block.text)):
            places.append([line, block.anchor])
        else:
            continue
        anchor, heading = block.anchor, block.heading
    return places


def _file_name(path: str) -> str:
    """The last step of the path that says something about the page."""
    for step in reversed(path.split("/")):
        stem, _, extension = step.rpartition(".")
        name = stem if extension.lower() in _PAGE_EXTENSIONS else step
        if name and name.lower() not in _FOLDER_PAGES:
            return name
    return ""


def _readable(address: str) -> str:
    return unicodedata.normalize("NFC", unquote(address))


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
