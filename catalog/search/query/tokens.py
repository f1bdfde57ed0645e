"""A query's text as a flat list of operators and terms."""

import bisect
import datetime
import functools
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal, cast, get_args
from urllib.parse import quote

import regex
from msgspec.structs import replace

from catalog.language import words
from catalog.search.fields.conditions import Reader
from catalog.search.query.syntax import Filter, FilterName, Node, Phrase, Word, all_of

MAX_SLOP = 100
MAX_VALUE = 200  # characters of a filter's value
MAX_ENCODED = 400  # the same, as a URL writes it; the engine refuses a pattern that is much longer

Operator = Literal["(", ")", "-", "OR", "AND", "NOT"]
Token = Operator | Node

_QUOTES = '"“”„‟«»＂「」'
_WORD = regex.compile(
    rf"(?<text>[{words.SINGLES}][{words.SINGLES}\u3099\u309a\uff9e\uff9f]*"
    rf"|(?:[^\s;!?,{words.CLAUSE_ENDS}*~{words.SINGLES}]|(?<=\d),(?=\d))+)"
    r"(?<mark>\*+|~[0-9]?(?![0-9\p{L}]))?"
)
_CLAUSE_END = regex.compile(rf"[^\p{{L}}\p{{N}}]*?[{words.CLAUSE_ENDS}]|(?<=[{words.SINGLES}])[,;:!?]")
_DATE = regex.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?")


@functools.lru_cache(maxsize=256)
def token_pattern(*fields: str) -> "regex.Pattern[str]":
    """`fields` are patterns for further names of operators. A field's name is one as it stands."""
    return regex.compile(
        rf"""
          (?<operator> [()] | (?<![^\s(]) -(?=\() | (?:OR|AND|NOT) (?![^\s({_QUOTES}]) )
        | (?: (?<![^\s(]) (?<sign>[-+]) (?![-+]) )?
          (?: (?<name>(?i:{"|".join(("intitle", *get_args(FilterName), *fields))})) : (?=[^\s()]) )?
          (?: [{_QUOTES}] (?<quoted>[^{_QUOTES}]*) [{_QUOTES}] (?:~(?<slop>[0-9]+))?
            | (?<bare>[^\s(){_QUOTES}]+ (?:(?<=[0-9])")? ) )
        """,
        regex.VERBOSE,
    )


def tokenize(query: str, as_text: Collection[int], fields: Mapping[str, Reader]) -> Iterator[Token]:
    """What fits no rule, such as a quote without its partner, is punctuation. `as_text` are places of operators."""
    for match in token_pattern(*fields).finditer(query):
        if match.start() in as_text:
            yield all_of(*split_words(match[0], match.start()))
        elif match["operator"]:
            yield cast(Operator, match["operator"])
        elif term := _term(match, fields):
            if match["sign"] == "-":
                yield "-"
            yield term


def bracket_pairs(tokens: Iterable[object]) -> dict[int, int]:
    """The place of each opening bracket that has a partner, with the partner's."""
    opened: list[int] = []
    pairs: dict[int, int] = {}
    for place, token in enumerate(tokens):
        if token == "(":
            opened.append(place)
        elif token == ")" and opened:
            pairs[opened.pop()] = place
    return pairs


def split_words(text: str, offset: int = 0) -> list[Word]:
    """Plain words: no character has a meaning."""
    return [Word(word.text, word.start, ends_clause=word.ends_clause) for word in _marked_words(text, offset)]


def _term(match: "regex.Match[str]", fields: Mapping[str, Reader]) -> Node | None:
    group = "bare" if match["quoted"] is None else "quoted"
    name, text, start = (match["name"] or "").lower(), match[group], match.start(group)
    if name and name != "intitle":
        if name in fields and (asked := fields[name](text.strip())):
            return Filter("field", f"{name}:{text}"[:MAX_VALUE], asked)
        if name in get_args(FilterName) and (condition := _filter(cast(FilterName, name), text.strip())):
            return condition
        return all_of(Word(match["name"], match.start("name")), *split_words(text, start))
    if group == "quoted":
        inside = tuple(split_words(text, start))
        return Phrase(inside, min(int((match["slop"] or "0")[:9]), MAX_SLOP), bool(name)) if inside else None
    found = [replace(word, required=match["sign"] == "+", in_title=bool(name)) for word in _marked_words(text, start)]
    return all_of(*found) if found else None


def _marked_words(text: str, offset: int) -> Iterator[Word]:
    for match in _WORD.finditer(text):
        word, mark = Word(match["text"], offset + match.start()), match["mark"] or ""
        if not word.parts:
            continue
        if _CLAUSE_END.match(text, match.end()):
            word = replace(word, ends_clause=True)
        if mark.startswith("*") and not words.is_unspaced(word.text):
            word = replace(word, prefix=True)
        elif mark.startswith("~") and word.joined:
            word = replace(word, edits=min(int(mark[1:]), 2) if mark[1:] else usual_edits(word.joined))
        yield word


def usual_edits(word: str) -> int:
    """How many slips still leave a word of this length recognisable."""
    return 0 if len(word) < 3 else 1 if len(word) < 6 else 2


def _filter(name: FilterName, value: str) -> Filter | None:
    if name not in ("before", "after"):
        length = bisect.bisect(range(1, MAX_VALUE + 1), MAX_ENCODED, key=lambda end: len(quote(value[:end])))
        return Filter(name, value[:length]) if value else None
    if not (match := _DATE.fullmatch(value)):
        return None
    try:
        year, month, day = (int(number or 1) for number in match.groups())
        return Filter(name, datetime.date(year, month, day).isoformat())
    except ValueError:
        return None
