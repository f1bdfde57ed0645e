"""Text that a query would take for an exclusion: rebase -i, NOT NULL.

The analyzers drop hyphens and capitals, so a page's document lists these apart, and a query asks for the same keys.
"""

import re
from collections.abc import Iterable

MAX_KEYS = 2000  # of one page

_NAME = r"\w[\w-]{0,39}"
_TYPESET_HYPHENS = "\u2010\u2011\u2212"
# Each starts with a fixed character, which lets the search skip most of a text.
_DASHED = re.compile(rf"""-(?<![^\s(\[{{|/,"'`“‘]-)({_NAME})""")
_NOT = re.compile(rf"NOT (?<!\wNOT )({_NAME})")
_FIRST = re.compile(_NAME)
_LIST_ITEM = re.compile(r"(?<![^\n])-[^\W\d]{3,}(?: \w|$)", re.MULTILINE)  # -sick leave
_SHARED_START = re.compile(r"[^\W\d]{6} (?:und|oder|bzw\.|sowie|en|of|och|og|eller|ja|tai|és) \Z")  # Haustür und -tor


def key_of(operator: str, after: str) -> str:
    """For "-" or "NOT" before this text. It is empty if the text starts with no word."""
    following = _FIRST.match(after)
    return f"{operator} {following[0].lower().rstrip('-')}" if following else ""


def keys_in(text: str, terms: Iterable[str]) -> list[str]:
    """`terms` are what the page defines: a hyphen that starts one is no bullet."""
    for hyphen in _TYPESET_HYPHENS:
        text = text.replace(hyphen, "-")
    keys = [key_of("-", match[1]) for match in _DASHED.finditer(text) if not _is_punctuation(text, match.start())]
    keys += [key_of("-", term[1:]) for term in terms if term.startswith(("-", *_TYPESET_HYPHENS))]
    keys += [key_of("NOT", match[1]) for match in _NOT.finditer(text)]
    return [key for key in dict.fromkeys(keys) if key][:MAX_KEYS]


def _is_punctuation(text: str, at: int) -> bool:
    before = text[max(0, at - 30) : at]
    return bool(_LIST_ITEM.match(text, at) or (_SHARED_START.search(before) and " -" not in before))
