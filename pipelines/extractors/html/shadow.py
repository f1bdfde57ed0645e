"""Declarative shadow DOM: a <template shadowrootmode> is shown in place of its parent's children, which fill its slots.

The parser keeps a template's content out of the tree. So each such template becomes an <applet> first, which like a
template lets no tag inside it close an element outside.
"""

import re
from collections import defaultdict

from selectolax.lexbor import LexborHTMLParser, LexborNode

_MARK = "data-siteseek-shadow"
_TEMPLATE = re.compile(r"<(/?)template(?=[\s>])([^<>]*)>", re.IGNORECASE)
_DECLARES_ROOT = re.compile(r"""\sshadowroot(?:mode)?\s*=\s*["']?(?:open|closed)""", re.IGNORECASE)


def may_have_shadows(markup: str) -> bool:
    return "shadowroot" in markup or "shadowRootMode" in markup


def expose_shadows(markup: str) -> str:
    is_root: list[bool] = []  # for each open template

    def rename(tag: re.Match[str]) -> str:
        if tag[1]:
            return "</applet>" if is_root and is_root.pop() else tag[0]
        is_root.append(bool(_DECLARES_ROOT.search(tag[2])))
        return f"<applet {_MARK}>" if is_root[-1] else tag[0]

    return _TEMPLATE.sub(rename, markup)


def fill_slots(tree: LexborHTMLParser) -> None:
    """The deepest first, since filling a slot copies nodes."""
    for root in sorted(tree.css(f"applet[{_MARK}]"), key=_depth, reverse=True):
        children = [child for child in (root.parent or root).iter(include_text=True) if child.mem_id != root.mem_id]
        assigned: defaultdict[str, list[LexborNode]] = defaultdict(list)
        for child in children:
            if child.is_element_node or child.is_text_node:
                assigned[(child.is_element_node and child.attributes.get("slot")) or ""].append(child)
        for slot in root.css("slot"):
            nodes = assigned.pop(slot.attributes.get("name") or "", [])
            if any(node.is_element_node or not node.is_empty_text_node for node in nodes):
                for fallback in list(slot.iter(include_text=True)):
                    fallback.decompose(recursive=False)
                for node in nodes:
                    slot.insert_before(node)
            slot.unwrap(delete_empty=True)
        for child in children:
            if _MARK not in (child.attributes if child.is_element_node else ()):
                child.decompose(recursive=False)


def _depth(node: LexborNode | None) -> int:
    depth = 0
    while node is not None:
        node, depth = node.parent, depth + 1
    return depth
