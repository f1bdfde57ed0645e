"""Text -> syntax tree. No text is an error: what is past a limit is left out, and the visitor is told."""

from collections import deque
from collections.abc import Collection, Mapping

import msgspec
import regex

from catalog.search.fields.conditions import Reader
from catalog.search.query.limits import MAX_LENGTH, MAX_TERMS, size, within_length, within_terms
from catalog.search.query.syntax import Node, Not, Word, all_of, any_of
from catalog.search.query.tokens import Token, bracket_pairs, token_pattern, tokenize

MAX_NESTING = 5  # each level can cost three of the 30 that Elasticsearch allows a query


class Parsed(msgspec.Struct, frozen=True):
    text: str  # what the `start` of each word refers to
    tree: Node | None  # None if there is nothing to search for
    notice: str | None = None
    fields: Mapping[str, Reader] = {}

    @property
    def matches(self) -> list["regex.Match[str]"]:
        """Its operators and terms, as they were typed."""
        return list(token_pattern(*self.fields).finditer(self.text))


def parse(query: str, fields: Mapping[str, Reader] | None = None) -> Parsed:
    """The names of `fields` are operators too."""
    text = within_length(regex.sub(r"[\p{Cc}\p{Cs}\u200b\ufeff]", " ", query), fields := fields or {})
    return _parse(text, (), fields, was_cut=len(query) > MAX_LENGTH)


def with_text(parsed: Parsed, operators: Collection[int]) -> Parsed:
    """The same query, with the operators that start at these places read as text."""
    again = _parse(parsed.text, operators, parsed.fields, was_cut=False)
    return Parsed(again.text, again.tree, parsed.notice or again.notice, parsed.fields)


def _parse(text: str, as_text: Collection[int], fields: Mapping[str, Reader], *, was_cut: bool) -> Parsed:
    tokens, too_deep = _balanced(list(tokenize(text, as_text, fields)))
    if tokens[:1] == ["NOT"] and len(tokens) == 2:  # NOT NULL: there is nothing to exclude it from
        tokens[0] = Word("NOT", start=-1)
    kept = within_terms(tokens)
    costly = kept != tokens and any(size(token) > 1 for token in tokens if not isinstance(token, str))
    notices = [
        f"Past {MAX_LENGTH:,} characters only filters and exclusions were read." if was_cut else "",
        f"Only {MAX_TERMS} terms were used." if kept != tokens else "",
        "A word with * or ~, a long name and a long filter each count as several." if costly else "",
        f"Brackets more than {MAX_NESTING} deep were ignored." if too_deep else "",
    ]
    return Parsed(text, _sequence(deque(kept)), " ".join(filter(None, notices)) or None, fields)


def _balanced(tokens: list[Token]) -> tuple[list[Token], bool]:
    """Without the brackets that have no partner or lie too deep; and whether any did lie too deep."""
    pairs = bracket_pairs(tokens)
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
