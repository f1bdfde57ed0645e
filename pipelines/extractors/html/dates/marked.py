"""Dates in the markup of the page's text: <time>, microdata, RDFa and microformats."""

import functools
import re
from collections.abc import Iterator
from datetime import date

from selectolax.lexbor import LexborHTMLParser, LexborNode

from catalog.content import Content
from pipelines.extractors.html.dates import cues
from pipelines.extractors.html.dates.cues import Role
from pipelines.extractors.html.dates.declared import read_date
from pipelines.extractors.html.elements import BLOCKS
from pipelines.extractors.html.writer import tidy

MAX_ELEMENTS = 50  # A page's own date is among its first or its last.
MAX_LEAD = 80
MAX_STEPS = 40

_DATE_PROPERTY = re.compile(r"(?:^|[\s:/])(?:date(?:modified|published|created|posted)|date|modified|created|issued)\b")
_OTHER_THING = re.compile(r"(?:comment|review|event|answer|listitem)\b")
_TOPIC = re.compile(r"\b(?:category|tag)-\S+")  # An article's classes list these, and they may be any word.
_BYLINE_NAME = re.compile(r"header|footer|meta|byline|date|info")
_OCCASION_NAME = re.compile(r"event|start|(?<![a-z])(?:dt)?end|deadline|expir")


def marked_dates(tree: LexborHTMLParser, labelled: list[LexborNode], content: Content) -> dict[Role, str]:
    nodes = list(filter(_is_date, labelled))
    page = _Page(tree, content.title)
    found = []
    for node in nodes[:MAX_ELEMENTS] + nodes[MAX_ELEMENTS:][-MAX_ELEMENTS:]:
        attributes = node.attributes
        value = attributes.get("datetime") or attributes.get("content") or attributes.get("title") or ""
        day = read_date(value.strip(), content.language) or read_date(tidy(node.text())[:100], content.language)
        if day and cues.has_come(day.date) and page.owns(node) and (role := page.role_of(node, day.date)):
            found.append((role, day.text))
    return cues.agreed(found)


def _is_date(node: LexborNode) -> bool:
    if properties := _values(node, "itemprop", "property"):
        return bool(_DATE_PROPERTY.search(properties))  # not startDate or birthDate
    return node.tag in ("time", "relative-time") or cues.role_of_names(_names(node)) is not None


class _Page:
    def __init__(self, tree: LexborHTMLParser, title: str) -> None:
        self._tree, self._title = tree, title

    @functools.cached_property
    def _spine(self) -> list[int]:
        """The page's own heading and the elements around it, from the inside out."""

        def likelihood(heading: LexborNode) -> tuple[bool, ...]:
            text = tidy(heading.text())
            in_title = len(text) > 1 and text in self._title
            is_plain_h1 = heading.tag == "h1" and bool(text) and not _is_link(heading)
            return in_title or is_plain_h1, in_title and self._title.startswith(text), is_plain_h1

        heading = max(self._tree.css("h1, h2")[:MAX_ELEMENTS], key=likelihood, default=None)
        if heading is None or not likelihood(heading)[0]:
            heading = self._tree.body
        return [node.mem_id for node in _outwards(heading)]

    def _branch(self, node: LexborNode) -> Iterator[LexborNode]:
        """The node and the elements around it, as far as they do not hold the page's heading."""
        for element in _outwards(node):
            if element.mem_id in self._spine:
                return
            yield element

    @functools.cached_property
    def _first_article(self) -> int:
        return article.mem_id if (article := self._tree.css_first("article")) else 0

    def owns(self, node: LexborNode) -> bool:
        """Not within a comment, an event, a side column, or an entry that leads to another page."""
        heading = None
        for element in self._branch(node):
            names = f"{element.tag} {_names(element)}"
            if cues.FOREIGN_NAME.search(names) or _OTHER_THING.search(_values(element, "itemtype", "typeof")):
                return False
            if element.tag == "article" and element.mem_id != self._first_article:
                return False
            if heading is None and (heading := element.css_first("h1, h2, h3, h4")) and _is_link(heading):
                return False
        return True

    def role_of(self, node: LexborNode, day: date) -> Role | None:
        """None for a date in a sentence, or under a label such as "When:"."""
        lead = _lead(node)
        labelled = next((role for role, at in reversed(cues.labels(lead)) if len(lead) - at < 50), None)
        near = list(self._branch(node))[:3]
        named = next(filter(None, (cues.role_of_names(_names(element)) for element in near)), None)
        if not labelled and any(element.tag in ("li", "tr") and _links_away(element, node) for element in near):
            return None
        if role := labelled or named:
            return role
        if _values(node, "itemprop", "property") or "pubdate" in node.attributes:
            return Role.PUBLISHED
        around = list(_outwards(node))
        kinds = " ".join(f"{_names(element)} {_values(element, 'itemtype', 'typeof')}" for element in around[:-2])
        if lead.endswith(":") or _OCCASION_NAME.search(kinds):
            return None
        in_article = any(element.tag == "article" for element in around)
        beside_heading = not {element.mem_id for element in around[:4]}.isdisjoint(self._spine[1:3])
        is_clock = day == cues.today() and not in_article
        in_byline = any(_BYLINE_NAME.search(f"{element.tag} {_names(element)}") for element in near)
        in_list = any(element.tag in ("li", "tr", "dd") for element in near)
        stands_alone = not lead[-1:].isalpha() and not in_list
        is_placed = (in_article or beside_heading) and (in_byline or stands_alone)
        return Role.UNLABELLED if is_placed and not is_clock else None


def _lead(node: LexborNode) -> str:
    """The text before it in its line. That of a <dd> is its <dt>."""
    text = ""
    for element in _outwards(node):
        if element.tag in BLOCKS and element.tag != "dd":
            break
        before = element.prev
        while before is not None and len(text) < MAX_LEAD:
            if before.tag == "br" or (before.tag in BLOCKS and before.tag != "dt"):
                return tidy(text)[-MAX_LEAD:]
            text, before = (tidy(before.text() or "") + " " + text).lstrip(), before.prev
    return tidy(text)[-MAX_LEAD:]


def _outwards(node: LexborNode | None) -> Iterator[LexborNode]:
    for _ in range(MAX_STEPS):
        if node is None or not node.is_element_node:
            return
        yield node
        node = node.parent


def _is_link(heading: LexborNode) -> bool:
    """To another page. A permalink sign leads to the heading itself."""
    links = [*heading.css("a"), *(element for element in _outwards(heading) if element.tag == "a")]
    length = len(tidy(heading.text()))
    return any((link.attributes.get("href") or "#")[0] != "#" and len(link.text()) > length / 2 for link in links)


def _links_away(entry: LexborNode, day: LexborNode) -> bool:
    """An entry of a list, with a link that is not the date itself."""
    return any(tidy(link.text()) not in tidy(day.text()) for link in entry.css("a[href]")[:5])


def _names(node: LexborNode) -> str:
    return _TOPIC.sub("", _values(node, "class", "id", "itemprop", "property"))


def _values(node: LexborNode, *names: str) -> str:
    attributes = node.attributes
    return " ".join(value for name in names if (value := attributes.get(name))).lower()
