"""Where a page leads without a plain link: by a click handler, a `javascript:` address or a jump menu."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from catalog.content import Link
from pipelines.extractors.html.writer import MAX_LINK_TEXT, tidy
from sites.urls.logout import is_logout_text

MAX_CODE = 4000  # characters of one handler

_GOES = r"(?:\blocation(?:\.href)?\s*=|\b(?:location\.(?:assign|replace)|open)\s*\()\s*"
_LITERAL = r"""["'`]([^"'`<>{}\s]*)["'`]"""
_CHOICE = r"(?:encodeURI\w*\()?[\w.\[\]$()]{0,80}\.(?:value\b|val\(\))\)?"
# Only a whole address counts, and not the start of one that the script goes on to build.
_TARGET = re.compile(rf"{_GOES}{_LITERAL}(?!\s*\+)")
_OWN_FUNCTION = re.compile(rf"\b(?:go|jump|nav|open|pop|show|view|redirect|link)\w{{0,30}}\(\s*{_LITERAL}\s*[,)]", re.I)
_AROUND_CHOICE = re.compile(rf"{_GOES}(?:{_LITERAL}\s*\+\s*)?{_CHOICE}(?:\s*\+\s*{_LITERAL})?(?!\s*\+)")
_ADDRESS = re.compile(
    r"(?:https?://|\.{0,2}/(?!/)|\?\w+=|#!?/)\S+|[\w./%-]+\.(?:[sx]?html?|php|aspx?|jsp|cfm|pdf)(?:[?#]\S*)?", re.I
)
# A button is what sites use for an address that robots must not open.
_ACTION = re.compile(
    r"(?<![a-z])(?:confirm|del|delete|remove|destroy|erase|purge|trash|cancel|reset|approve|reject|unsubscribe|vote"
    r"|toggle|disable|enable|add.?to.?(?:cart|basket)|l[öo]e?schen|entfernen|supprimer|eliminar|borrar)(?![a-z])|删除"
)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


def jump_links(controls: Iterable[tuple[LexborNode, bool]]) -> Iterator[Link]:
    """Each control comes with whether its text may be shown. The addresses are as written."""
    for node, is_shown in controls:
        if not node.attributes.keys().isdisjoint(("data-confirm", "data-method", "disabled")):
            continue
        is_nofollow = "nofollow" in (node.attributes.get("rel") or "").lower()
        for target, label in _choices(node) if node.tag == "select" else _clicks(node):
            if target and not is_logout_text(label):
                yield Link(target, label if is_shown else "", nofollow=is_nofollow)


def _clicks(node: LexborNode) -> Iterator[tuple[str, str]]:
    attributes = node.attributes
    address = attributes.get("href") or ""
    code = f"{attributes.get('onclick') or ''};{unquote(address) if is_script(address) else ''}"[:MAX_CODE]
    given = [*_OWN_FUNCTION.findall(code), attributes.get("data-href") or ""]
    if not (targets := dict.fromkeys([*_TARGET.findall(code), *filter(_ADDRESS.fullmatch, given)])):
        return
    # The text of a row or a card is no name for its target.
    label = _label(attributes.get("value") or node.text()) if node.tag in ("a", "button", "input") else ""
    if not (_is_action(f"{code} {label} {given[-1]}") or is_logout_text(label)):
        is_plain = node.first_child is None or node.first_child.text_content == node.text()
        yield from ((target, label if is_plain else "") for target in targets)


def _choices(menu: LexborNode) -> Iterator[tuple[str, str]]:
    code = (menu.attributes.get("onchange") or "")[:MAX_CODE]
    around = _AROUND_CHOICE.search(code)
    before, after = around.groups("") if around else ("", "")
    if _is_action(code):
        return
    for option in menu.css("option[value]:not([disabled])"):
        value = (option.attributes["value"] or "").strip()
        is_prompt = value in ("", "#", "0", "-1")
        if not is_prompt and (around or _ADDRESS.fullmatch(value)) and not _is_action(value):
            yield before + value + after, _label(option.text())


def is_script(address: str) -> bool:
    return address[:11].lower() == "javascript:"


def _label(text: str) -> str:
    return tidy(text)[:MAX_LINK_TEXT]


def _is_action(text: str) -> bool:
    return bool(_ACTION.search(_WORD_START.sub(" ", text).lower()))
