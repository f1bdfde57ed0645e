"""Names the place of a block in its page, as in "div#page/div.column.wide:2/ul".

A step is an element's tag, id and classes, and its number among like siblings from the second on. A landmark role
stands in for the tag. The path ends at a list, a data table or a paragraph, whose insides are never layout.
"""

import functools
import re

from selectolax.lexbor import LexborNode

from pipelines.extractors.html.visibility import Attributes

MAX_STEPS = 24
_MAX_CLASSES = 6
_MAX_NAME = 40
_MAX_NUMBER = 9

_LANDMARKS = {
    "main": "main",
    "article": "article",
    "navigation": "nav",
    "search": "nav",
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "aside",
}
_LAST_STEPS = frozenset({"ul", "ol", "dl", "menu", "p", "pre", "figure"})
_SEPARATORS = re.compile(r"[/#.:\s]")


class Container:
    __slots__ = ("_children", "is_last", "path", "steps")

    def __init__(self, path: str = "", steps: int = 0, is_last: bool = False) -> None:
        self.path = path
        self.steps = steps
        self.is_last = is_last
        self._children: dict[str, int] = {}

    def enter(self, node: LexborNode, tag: str, attributes: Attributes) -> "Container":
        """The container that a child element opens."""
        is_last = tag in _LAST_STEPS or self.steps + 1 == MAX_STEPS or (tag == "table" and _holds_data(node))
        name = _LANDMARKS.get(attributes["role"] or "", tag) if "role" in attributes else tag
        classes = _classes(attributes["class"] or "") if "class" in attributes else ""
        if tag == "p":
            return Container(self._below(name + classes), self.steps + 1, True) if classes else self
        step = name + classes
        number = self._children[step] = self._children.get(step, 0) + 1
        if "id" in attributes and (identifier := attributes["id"]):
            step = f"{name}#{_plain(identifier)}{classes}"
        if number > 1:
            step += f":{min(number, _MAX_NUMBER)}"
        return Container(self._below(step), self.steps + 1, is_last)

    def _below(self, step: str) -> str:
        return f"{self.path}/{step}" if self.path else step


def _holds_data(table: LexborNode) -> bool:
    """A table with a caption or header cells, unlike one that lays out a page."""
    for part in table.iter():
        if part.tag in ("caption", "thead"):
            return True
        if part.tag == "tbody":
            row = next(part.iter(), None)
            return row is not None and any(cell.tag == "th" for cell in row.iter())
    return False


@functools.lru_cache(maxsize=4096)
def _classes(attribute: str) -> str:
    return "".join("." + _plain(name) for name in attribute.split()[:_MAX_CLASSES])


def _plain(name: str) -> str:
    return _SEPARATORS.sub("-", name[:_MAX_NAME])
