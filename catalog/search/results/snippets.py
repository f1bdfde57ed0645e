"""What a result shows of a page, and where its link leads."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import regex

from catalog.index.quoting import as_shown, shortened
from catalog.meaning.cutting import Span
from catalog.search.results.lead import is_title, lead_of
from catalog.search.results.links import passage_link, place_at
from catalog.search.results.marking import OTHER_FORM, Mark, Marker
from catalog.search.results.passages import Passage, best_passage, densest

SOURCE = ("text", "comments", "borrowed", "kind", "places", "description", "template_text", "quotable")
ENOUGH, MOST = 140, 300  # characters

_SENTENCE_END = regex.compile(r"[.!?][\"”’)]?\K (?!\p{Ll})|[。！？]\K")
_CLAUSE_END = regex.compile(r"(?<=[,;:]) |(?<=[，、；：])")


class Snippet(msgspec.Struct):
    html: str
    link: str
    section: str = ""
    passage: str = ""


def snippet(document: Mapping[str, Any], marker: Marker, closest: Span | None = None) -> Snippet:
    """`closest` is the passage of the document's text that meaning found."""
    page, span = as_shown(document), shown_span(document, closest)
    shown = _from_span(page, span, marker) if span and not is_title(page["title"], marker) else _snippet(page, marker)
    shown.passage = page["text"][slice(*span)] if span and not page.get("max_snippet") else ""
    if most := page.get("max_snippet"):
        shown.html, length = _within(shown.html, most, marker)
        shown.section = shown.section if length + len(shown.section) <= most else ""
    return shown


def shown_span(document: Mapping[str, Any], span: Span | None) -> Span | None:
    """Where that stretch is in the text `as_shown`, if all of it may be quoted."""
    if not span or not (stretch := document["text"][slice(*span)]):
        return None
    start = as_shown(document)["text"].find(stretch) if "quotable" in document else span[0]
    return (start, start + len(stretch)) if start >= 0 else None


def _from_span(page: Mapping[str, Any], span: Span, marker: Marker) -> Snippet:
    """The line of it that has the most of the query's words. Its heading is shown beside the snippet."""
    first, lines = page["text"].count("\n", 0, span[0]), page["text"][slice(*span)].split("\n")
    if len(lines) > 1 and lines[0] in (page["title"], place_at(page, first).heading):
        first, lines = first + 1, lines[1:]
    passage = best_passage("\n".join(lines), page["title"], (), marker) or Passage(0, lines[0], [], lines[1:])
    place = place_at(page, first + passage.line)
    link = passage_link(page, place, passage.text, densest(passage.marks)[1])
    return Snippet(_excerpt(passage.text, passage.marks, passage.following, marker), link, place.heading)


def _within(marked: str, most: int, marker: Marker) -> tuple[str, int]:
    """The stretch of a snippet with its first match that max-snippet allows, and its length."""
    text = html.unescape(regex.sub("</?mark>", "", marked))
    if len(text) <= most:
        return marked, len(text)
    first = len(html.unescape(marked[: max(0, marked.find("<mark>"))]))
    text = shortened(text[first:] if first > most // 2 else text, most)
    return _marked(text, marker.marks(text), 0, len(text)), len(text)


def _snippet(page: Mapping[str, Any], marker: Marker) -> Snippet:
    """The lead, if the query is the title. Else the best passage of the text, the description or the template."""
    url, title, places = page["url"], page["title"], page.get("places", [])
    if is_title(title, marker):
        if lead := lead_of(page["text"], title, places):
            return Snippet(_excerpt(lead[0], marker.marks(lead[0][:MOST]), lead[1:], marker, from_start=True), url)
        if page.get("kind") == "listing":
            return _opening(page, marker)
    # Where the title says it all, a sentence about the page is worth more than a heading that repeats the title.
    named = set() if densest(marker.marks(title[:MOST]))[0] > 0.95 else {place[0] for place in places}
    if passage := _in_text_or_comments(page, named, marker):
        place = place_at(page, passage.line)
        link = passage_link(page, place, passage.text, densest(passage.marks)[1])
        return Snippet(_excerpt(passage.text, passage.marks, passage.following, marker), link, place.heading)
    others = "\n".join([page.get("description", ""), *page.get("template_text", [])])
    if passage := best_passage(others, "", (), marker):
        return Snippet(_excerpt(passage.text, passage.marks, [], marker), url)
    return _opening(page, marker)


def _opening(page: Mapping[str, Any], marker: Marker) -> Snippet:
    """That of a listing is what it lists."""
    text = page.get("borrowed", page["text"]) if page.get("kind") == "listing" else page["text"]
    opening = [line for line in text[: 10 * MOST].split("\n") if line != page["title"]]
    first, *following = [page["description"][: 10 * MOST]] if "description" in page else opening or [""]
    return Snippet(_excerpt(first, marker.marks(first[:MOST]), following, marker, from_start=True), page["url"])


def _in_text_or_comments(page: Mapping[str, Any], named: set[int], marker: Marker) -> Passage | None:
    """A comment is shown only if it has more of the query."""
    own = best_passage(page["text"], page["title"], named, marker)
    comment = best_passage(page["comments"], page["title"], (), marker) if "comments" in page else None
    if not comment or (own and densest(own.marks)[0] >= OTHER_FORM * densest(comment.marks)[0]):
        return own
    comment.line += page["text"].count("\n") + bool(page["text"])
    return comment


def _excerpt(text: str, marks: list[Mark], following: Sequence[str], marker: Marker, from_start: bool = False) -> str:
    """Whole sentences around the densest matches. A short passage runs on into the next."""
    _, first, last = densest([] if from_start else marks)
    start = _start(text, first, last)
    end = _end(text, start, last, ENOUGH)
    inside = [mark for mark in marks if start <= mark.start and mark.end <= end]
    opening = "… " if start and not _ends_sentence(text, start - (text[start - 1] == " ")) else ""
    shown, length = opening + _marked(text, inside, start, end), end - start
    for more in following:
        if length >= ENOUGH or end < len(text):
            break
        shown += " " if text.endswith((".", "!", "?", ":", "。")) else " · "
        text, end = more, _end(more, -length, 0, ENOUGH)
        shown += _marked(text, marker.marks(text[:end]), 0, end)
        length += end + 3
    return shown + (" …" if end < len(text) and not _ends_sentence(text, end) else "")


def _start(text: str, first: int, last: int) -> int:
    earliest = min(first, max(0, last - MOST * 2 // 3))
    sentences = [end for _, end in _gaps(text, earliest, first + 1) if end <= first]
    if sentences or not earliest:
        return max(sentences, default=0)
    clause = _CLAUSE_END.search(text, earliest, first)
    return clause.end() if clause else text.find(" ", earliest, first) + 1 or max(earliest, first - 30)


def _end(text: str, start: int, last: int, enough: int) -> int:
    latest = max(last, start + MOST)
    sentences = [end for end, _ in _gaps(text, last, latest + 1)]
    if len(text) <= latest:
        sentences.append(len(text))
    if sentences := [end for end in sentences if end]:
        return next((end for end in sentences if end - start >= enough), sentences[-1])
    earliest = max(last, start + enough, 1)
    clauses = [match.start() for match in _CLAUSE_END.finditer(text, earliest, latest)]
    space = text.rfind(" ", earliest, latest)
    return clauses[-1] if clauses else space if space > 0 else latest


def _gaps(text: str, start: int, end: int) -> list[Span]:
    """Between sentences. Where a script has no spaces, they are empty."""
    return [match.span() for match in _SENTENCE_END.finditer(text, max(0, start - 2), end) if match.start() >= start]


def _ends_sentence(text: str, at: int) -> bool:
    return any(start == at for start, _ in _gaps(text, at, at + 2))


def _marked(text: str, marks: list[Mark], start: int, end: int) -> str:
    spans: list[list[int]] = []
    for mark in marks:
        if spans and mark.start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], mark.end)
        else:
            spans.append([mark.start, mark.end])
    shown = []
    for first, last in spans:
        shown.append(f"{html.escape(text[start:first])}<mark>{html.escape(text[first:last])}</mark>")
        start = last
    return "".join(shown) + html.escape(text[start:end])
