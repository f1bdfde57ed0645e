"""Text -> syntax tree. No text is an error: what is past a limit is left out, and the visitor is told."""

import bisect
import math
from collections import deque
from typing import Any

import msgspec
import regex

from catalog.language import words
from catalog.search.query.syntax import And, Filter, Node, Not, Phrase, Word, all_of, any_of
from catalog.search.query.tokens import Token, tokenize

MAX_LENGTH = 2000
MAX_TERMS = 32
MAX_NESTING = 5  # each level can cost three of the 30 that Elasticsearch allows a query


class Parsed(msgspec.Struct, frozen=True):
    text: str  # what the `start` of each word refers to
    tree: Node | None  # None if there is nothing to search for
    notice: str | None = None


def parse(query: str) -> Parsed:
    text = regex.sub(r"[\p{Cc}\p{Cs}\u200b\ufeff]", " ", query[:MAX_LENGTH])
    tokens, too_deep = _balanced(list(tokenize(text)))
    if tokens[:1] == ["NOT"] and len(tokens) == 2:  # NOT NULL: there is nothing to exclude it from
        tokens[0] = Word("NOT", start=-1)
    kept = _within_limit(tokens)
    notices = [
        f"Only the first {MAX_LENGTH:,} characters were read." if len(query) > MAX_LENGTH else "",
        f"Only {MAX_TERMS} terms were used." if kept != tokens else "",
        f"Brackets more than {MAX_NESTING} deep were ignored." if too_deep else "",
    ]
    return Parsed(text, _sequence(deque(kept)), " ".join(filter(None, notices)) or None)


def _balanced(tokens: list[Token]) -> tuple[list[Token], bool]:
    """Without the brackets that have no partner or lie too deep; and whether any did lie too deep."""
    opened: list[int] = []
    pairs: dict[int, int] = {}
    for place, token in enumerate(tokens):
        if token == "(":
            opened.append(place)
        elif token == ")" and opened:
            pairs[opened.pop()] = place
    kept: list[Token] = []
    closing: list[int] = []
    too_deep = False
    for place, token in enumerate(tokens):
        if place in pairs and len(closing) == MAX_NESTING:
            too_deep = True
        elif place in pairs:
            closing.append(pairs[place])
            kept.append(token)
        elif closing and place == closing[-1]:
            closing.pop()
            kept.append(token)
        elif token not in ("(", ")"):
            kept.append(token)
    return kept, too_deep


def _within_limit(tokens: list[Token]) -> list[Token]:
    """Filters and exclusions have the first claim, since leaving one out would show what was not wanted."""
    terms = {place: token for place, token in enumerate(tokens) if not isinstance(token, str)}
    operators = [place for place, token in enumerate(tokens) if token in ("OR", "AND", "NOT")]
    kept = dict(enumerate(tokens))
    room = MAX_TERMS
    for place in sorted(terms, key=lambda place: not _restricts(tokens, place)):
        term = terms[place]
        pieces = term.words if isinstance(term, Phrase) else term.children if isinstance(term, And) else (term,)
        fitting: list[Any] = []
        for piece in pieces:
            if room > 0:
                fitting.append(_shortened(piece, room))
                room -= _size(piece)
        if not fitting:
            del kept[place]
            if place and tokens[place - 1] in ("-", "OR", "AND", "NOT"):
                del kept[place - 1]
        elif isinstance(term, Phrase):
            kept[place] = msgspec.structs.replace(term, words=tuple(fitting))
        else:
            kept[place] = all_of(*fitting)
    for place in operators[2 * MAX_TERMS :]:  # these could only be stray, and so further words
        kept.pop(place, None)
    return list(kept.values())


def _size(node: Node) -> int:
    """A compound, or a run of Chinese, counts once for every three parts. The engine looks up each part."""
    if isinstance(node, Word):
        return math.ceil(len(node.parts) / 3) + 2 * (node.prefix and len(node.parts) > 1)
    return 1


def _shortened(node: Node, room: int) -> Node:
    if not isinstance(node, Word) or len(node.parts) <= 3 * room:
        return node
    length = bisect.bisect(range(len(node.text)), 3 * room, key=lambda end: len(words.parts(node.text[:end])))
    return msgspec.structs.replace(node, text=node.text[: length - 1])


def _restricts(tokens: list[Token], place: int) -> bool:
    return isinstance(tokens[place], Filter) or (place > 0 and tokens[place - 1] in ("-", "NOT"))


def _sequence(tokens: deque[Token]) -> Node | None:
    """Terms up to a closing bracket. As on the big web engines, `a b OR c` means a and (b or c)."""
    choices: list[list[Node]] = []
    while tokens and tokens[0] != ")":
        joint = tokens.popleft() if choices and tokens[0] in ("OR", "AND") and _has_operand(tokens) else None
        if (node := _operand(tokens)) is None:
            continue
        if joint == "OR":
            choices[-1].append(node)
        else:
            choices.append([node])
    return all_of(*(any_of(*choice) for choice in choices)) if choices else None


def _operand(tokens: deque[Token]) -> Node | None:
    excluded = False
    while tokens[0] in ("-", "NOT") and _has_operand(tokens):
        tokens.popleft()
        excluded = not excluded
    token = tokens.popleft()
    if token == "(":
        node = _sequence(tokens)
        tokens.popleft()
    elif isinstance(token, str):
        node = Word(token, start=-1) if token.isalpha() else None
    else:
        node = token
    return Not(node) if node and excluded else node


def _has_operand(tokens: deque[Token]) -> bool:
    """Whether the operator at the front has something to work on. If not, it is a word."""
    return len(tokens) > 1 and tokens[1] not in (")", "OR", "AND")
