"""What is kept of a query that is too long or too costly.

Filters and exclusions have the first claim, since leaving one out would show what was not wanted.
"""

import bisect
import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any
from urllib.parse import quote

import regex
from msgspec.structs import replace

from catalog.language import words
from catalog.search.fields.conditions import Like
from catalog.search.query.syntax import And, Filter, Node, Phrase, Word, all_of, walk
from catalog.search.query.tokens import Token, bracket_pairs, token_pattern

MAX_LENGTH = 2000  # characters in which words count
MAX_READ = 65_536  # characters in which filters and exclusions count; no longer query is answered
MAX_TERMS = 32
PREFIX_TERMS = 4  # what word* counts as


def within_length(text: str, fields: Collection[str]) -> str:
    """The first MAX_LENGTH characters, and after them the filters and exclusions of the rest."""
    if len(text) <= MAX_LENGTH:
        return text
    matches = list(token_pattern(*fields).finditer(text))
    operators = [match["operator"] for match in matches]
    inside = bisect.bisect(matches, MAX_LENGTH, key=lambda match: match.end())
    while inside and operators[inside - 1] not in (None, ")"):  # it belongs to what comes after it
        inside -= 1
    excluded = _excluded(operators)
    closing = {last for first, last in bracket_pairs(operators).items() if first < inside}
    head = text[: matches[inside - 1].end()] if inside else ""
    pieces, latest = [head], inside - 1
    spent: Counter[str] = Counter()  # by kind, so that a flood of one kind crowds out no other
    for place, match in enumerate(matches[inside:], inside):
        kind = "-" if place in excluded or match["sign"] == "-" else ""
        kind += (match["name"] or "").lower()
        room = MAX_LENGTH - (spent[kind] if kind else match.start())
        if place in closing or (room > 0 and (kind or not match["operator"])):
            joint = "OR " if place - 2 == latest >= 0 and operators[place - 1] == "OR" else ""
            pieces.append(joint + ("NOT" if match["operator"] == "-" else _cut(match, room)))
            spent[kind] += len(pieces[-1]) + 1
            latest = place
    return " ".join(filter(None, pieces))


def _cut(match: "regex.Match[str]", length: int) -> str:
    """A term keeps its sign, its name and its quotes."""
    if match["operator"]:
        return match[0]
    start, end = match.span("bare" if match["quoted"] is None else "quoted")
    text = match.string
    return text[match.start() : min(end, start + length)] + text[end : match.end()][:12]


def _excluded(tokens: Sequence[Token | str | None]) -> set[int]:
    """The places of each - or NOT, and of the term or the group that it applies to."""
    pairs, places, until = bracket_pairs(tokens), set(), -1
    for place, token in enumerate(tokens):
        if token in ("-", "NOT"):
            until = max(until, pairs.get(place + 1, place + 1))
        if place <= until:
            places.add(place)
    return places


def within_terms(tokens: list[Token]) -> list[Token]:
    """As many terms as count for MAX_TERMS."""
    terms = {place: token for place, token in enumerate(tokens) if not isinstance(token, str)}
    operators = [place for place, token in enumerate(tokens) if token in ("OR", "AND", "NOT")]
    excluded, kept, room = _excluded(tokens), dict(enumerate(tokens)), MAX_TERMS
    for place in sorted(terms, key=lambda place: _claim(terms[place], place in excluded)):
        term = terms[place]
        pieces = term.words if isinstance(term, Phrase) else term.children if isinstance(term, And) else (term,)
        fitting: list[Any] = []
        for piece in pieces:
            if room > 0:
                fitting.append(_fitted(piece, room))
                room -= size(fitting[-1])
        if not fitting:
            del kept[place]
        elif isinstance(term, Phrase):
            kept[place] = replace(term, words=tuple(fitting))
        else:
            kept[place] = all_of(*fitting)
    for place in terms.keys() - kept.keys():
        _drop_operators(kept, tokens, place)
    for place in [place for place in operators if place in kept][2 * MAX_TERMS :]:
        del kept[place]  # these could only be stray, and so further words
    return list(kept.values())


def _claim(term: Node, excluded: bool) -> int:
    """The lowest comes first."""
    if isinstance(term, Filter):
        return 0
    demanding = any(getattr(each, "in_title", False) or getattr(each, "required", False) for each in walk(term))
    return 1 if excluded else 2 if demanding else 3


def _drop_operators(kept: dict[int, Token], tokens: list[Token], place: int) -> None:
    """Those of a term that is left out, lest they join or exclude its neighbours."""
    start = place
    while start and tokens[start - 1] in ("-", "NOT"):
        start -= 1
    if start and tokens[start - 1] in ("OR", "AND"):
        start -= 1
    for each in range(start, place):
        kept.pop(each, None)
    if tokens[start] != "OR":  # it was the first of its alternatives, and now the first that is kept is
        while tokens[place + 1 : place + 2] == ["OR"]:
            kept.pop(place + 1, None)
            place += 2
            if place in kept:
                return


def size(node: Node) -> int:
    """How many plain words cost as much.

    The engine looks up each part of a compound or of a run of Chinese. To find other spellings, or a piece of a URL,
    it builds an automaton, which takes time for each letter.
    """
    match node:
        case Word() if node.edits:
            return 2 + len(node.joined) * 2 // 3
        case Word():
            return math.ceil(len(node.parts) / 3) + (PREFIX_TERMS - 1) * node.prefix
        case Filter("inurl" | "site" | "filetype", value) | Filter("field", value, Like()):
            return 1 + len(quote(value)) // 25
    return 1


def _fitted(node: Node, room: int) -> Node:
    if not isinstance(node, Word) or size(node) <= room:
        return node
    length = bisect.bisect(range(len(node.text) + 1), 3 * room, key=lambda end: len(words.parts(node.text[:end])))
    return replace(node, text=node.text[: length - 1], prefix=False, edits=0)
