"""The values of the elements that a field's selector matches."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pipelines.extractors.html import elements
from pipelines.extractors.html.visibility import class_hides
from sites.settings.fields import OwnField

MAX_MATCHES = 200
MAX_NODES = 500  # in one match
CARD_DEPTH = 8

_STRUCK = frozenset({"del", "s", "strike"})
_MARGINS = frozenset({"nav", "aside"})
_DECLARING = {"time": "datetime", "data": "value", "meter": "value", "input": "value", "img": "alt"}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹", ".,")
_HEADING_LINK = ":is(h2, h3, h4, h5) a[href], a[href] :is(h2, h3, h4, h5)"


def selected_values(tree: LexborHTMLParser, selector: str, field: OwnField) -> tuple[list[str], bool]:
    """Their texts, and whether those come from attributes that are meant for machines."""
    nodes = _own(tree.css(selector)[:MAX_MATCHES], field)
    if field.attribute:
        return [node.attributes.get(field.attribute.lower()) or "" for node in nodes], False
    declared = [
        node.attributes.get("content") or node.attributes.get(_DECLARING.get(node.tag or "", "")) for node in nodes
    ]
    texts = [value or _text(node) for node, value in zip(nodes, declared, strict=True)]
    return texts, all(declared)


def _own(nodes: list[LexborNode], field: OwnField) -> list[LexborNode]:
    """Without the old price, the teasers of other pages, and a sidebar's matches where the page itself has some."""
    lines = {node.mem_id: list(_upwards(node)) for node in nodes}
    teasers = _teasers(list(lines.values()), _HEADING_LINK + ", a[href] img" * (field.type == "number"))
    own = [node for node in nodes if not any(each.mem_id in teasers or _is_struck(each) for each in lines[node.mem_id])]
    return [node for node in own if not any(each.tag in _MARGINS for each in lines[node.mem_id])] or own


def _teasers(lines: list[list[LexborNode]], link: str) -> set[int]:
    """Cards of one make, side by side, that each hold a match and lead to a page."""
    alike: dict[object, dict[int, LexborNode]] = defaultdict(dict)
    for line in lines if len(lines) > 1 else ():
        for node, parent in pairwise(line[1:CARD_DEPTH]):
            alike[parent.mem_id, node.tag, *(node.attributes.get("class") or "").split()[:1]][node.mem_id] = node
    found: set[int] = set()
    for cards in (cards for cards in alike.values() if len(cards) > 1):
        leading = [key for key, card in cards.items() if card.css_first(link) and not card.css_first("h1")]
        found.update(leading if len(leading) > 1 else ())
    return found


def _upwards(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def _is_struck(node: LexborNode) -> bool:
    return node.tag in _STRUCK or "line-through" in f"{node.attributes.get('style')} {node.attributes.get('class')}"


def _text(match: LexborNode) -> str:
    return "".join(islice(_runs(match), MAX_NODES))


def _runs(match: LexborNode) -> Iterator[str]:
    pending: list[LexborNode | str] = [*reversed(list(match.iter(include_text=True)))]
    while pending:
        if isinstance(node := pending.pop(), str):
            yield node
        elif (text := node.text_content) is not None:
            yield text
        elif node.tag in elements.CLOSED or _is_struck(node) or _is_hidden(node):
            yield " "
        elif node.tag == "sup" and re.fullmatch(r"[.,]?\d\d?", cents := node.text().strip()):
            yield cents.translate(_RAISED)
        else:
            gap = [" "] * (node.tag in elements.BLOCKS)
            pending += [*gap, *list(node.iter(include_text=True))[::-1], *gap]


def _is_hidden(node: LexborNode) -> bool:
    return "hidden" in node.attributes or class_hides(node.attributes.get("class") or "")
