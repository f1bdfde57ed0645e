"""What may be an operator or plain text, as in rebase -i and DO NOT FEED, and how to type the other reading.

Brackets, quotes and filters leave no doubt: -(i) always excludes, and "-i" never does.
"""

from collections.abc import Collection, Iterator, Sequence

import msgspec
import regex

from catalog.search.model import Reading
from catalog.search.query.limits import MAX_TERMS
from catalog.search.query.parser import Parsed
from catalog.search.query.syntax import Node, Not, leaves, walk, words_of
from catalog.search.query.tokens import bracket_pairs, split_words

_JOINTS = ("OR", "AND")


class Doubt(msgspec.Struct, frozen=True):
    operator: str  # -, NOT, OR or AND
    start: int  # of the operator in the query
    end: int  # of the word after it
    after: str
    before: str = ""  # for OR and AND

    @property
    def excludes(self) -> bool:
        return self.operator not in _JOINTS


def doubts_in(parsed: Parsed) -> list[Doubt]:
    matches = parsed.matches
    plain = [match[0] if _is_plain(match) and not match["sign"] else "" for match in matches]
    doubts = []
    for match, before, after, end in zip(
        matches, ["", *plain], [*plain[1:], ""], [*(match.end() for match in matches[1:]), 0], strict=False
    ):
        if match["sign"] == "-" and _is_plain(match):
            doubts.append(Doubt("-", match.start(), match.end(), match["bare"]))
        elif match["operator"] == "NOT" and after:
            doubts.append(Doubt("NOT", match.start(), end, after))
        elif match["operator"] in _JOINTS and before and after:
            doubts.append(Doubt(match["operator"], match.start(), end, after, before))
    return doubts[:MAX_TERMS]


def _is_plain(match: "regex.Match[str]") -> bool:
    bare = match["bare"]
    return bool(bare and not match["name"] and "*" not in bare and "~" not in bare and split_words(bare))


def in_capitals(parsed: Parsed) -> bool:
    """Whether its words are, so that an operator does not stand out. Numbers and Chinese have no capitals."""
    return "".join(match[0] for match in parsed.matches if not match["operator"] and not match["name"]).isupper()


def lists_alternatives(parsed: Parsed) -> bool:
    """Whether OR stands between all of its words, as in PDF OR DOCX."""
    operators = [match["operator"] for match in parsed.matches if not match["name"]]
    return set(operators[1::2]) == {"OR"}


def readings(parsed: Parsed, tree: Node, as_text: Collection[Doubt]) -> list[Reading]:
    """What to tell the visitor of a query that was parsed to this tree, with these operators read as text."""
    found, text = [], parsed.text
    exclusions = (node.child for node in walk(tree) if isinstance(node, Not))
    if excluded := [" ".join(word.text for word in words_of(leaf)) for each in exclusions for leaf in leaves(each)]:
        edits = _including(parsed, {doubt.start for doubt in as_text})
        found.append(Reading("excluded", list(dict.fromkeys(excluded)), _edited(text, list(edits))))
    if kept := [doubt for doubt in as_text if doubt.excludes and text[doubt.start : doubt.end] != text.strip()]:
        typed = dict.fromkeys(text[doubt.start : doubt.end].rstrip(".,;:!?") for doubt in kept)
        excluding = [(doubt.start, doubt.end, f"-({doubt.after.rstrip('.,;:!?')})") for doubt in kept]
        found.append(Reading("text", list(typed), _edited(text, excluding)))
    return found


def _including(parsed: Parsed, as_text: Collection[int]) -> Iterator[tuple[int, int, str]]:
    """The edits that turn each excluded word into a wanted one. An excluded filter stays."""
    matches = _without_stray_brackets(parsed.matches)
    pairs = bracket_pairs(match["operator"] for match in matches)
    for place, match in enumerate(matches):
        if match.start() in as_text:
            continue
        if match["sign"] == "-" and _has_words(match):
            yield match.start(), match.start() + 1, ""
        elif match["operator"] in ("-", "NOT"):
            operand = matches[place + 1 : pairs.get(place + 1, place + 1) + 1]
            if match["operator"] == "-" and len(operand) == 3 and _is_plain(operand[1]):
                yield match.start(), operand[-1].end(), f'"-{operand[1][0]}"'
            elif any(map(_has_words, operand)):
                yield *match.span(), "not" if match["operator"] == "NOT" else ""


def _without_stray_brackets(matches: list["regex.Match[str]"]) -> list["regex.Match[str]"]:
    paired = {place for pair in bracket_pairs(match["operator"] for match in matches).items() for place in pair}
    return [match for place, match in enumerate(matches) if place in paired or match["operator"] not in ("(", ")")]


def _has_words(match: "regex.Match[str]") -> bool:
    return (match["name"] or "intitle").lower() == "intitle"


def _edited(text: str, edits: Sequence[tuple[int, int, str]]) -> str:
    """Each edit is a start, an end and what replaces the text between them."""
    pieces, done = [], 0
    for start, end, replacement in sorted(edits):
        if start >= done:
            pieces += [text[done:start], replacement]
            done = end
    return "".join([*pieces, text[done:]]).strip()
