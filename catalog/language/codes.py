"""Phone and part numbers, which people group as they please: 01632 960 123, VX.0420-75."""

import itertools
import re
from collections.abc import Iterator, Sequence

from catalog.language import words

SHORTEST, LONGEST = 6, 34  # characters; the longest is an IBAN
FEWEST_DIGITS = 4
MAX_GROUPS = 10  # more make a row of a table
MAX_CODES = 5000  # of a page

_MARK = "[-./‐‑–]"
_GAP = r"[-./‐‑– \xa0\u2009\u202f()]{1,3}"
# Starting with a digit lets the search skip most of a text. Letters that come first are looked for afterwards.
_FROM_DIGIT = re.compile(
    r"[0-9٠-٩۰-۹](?=(?:[-./‐‑– \xa0\u2009\u202f()A-Z]{0,5}\d){3})[\dA-Za-z]*+"
    rf"(?:{_GAP}[A-Za-z]{{0,4}}\d[\dA-Za-z]*+|(?:{_MARK}[A-Za-z]{{1,4}}| [A-Z]{{1,4}})\b)*"
)
_BEFORE = re.compile(rf"\b(?:[A-Za-z]{{1,4}}{_MARK}|[A-Z]{{1,4}} ){{0,2}}[A-Za-z]*$")
_GROUP = re.compile(r"[^\W_]+")
# 3.14159, 10.1.12.3 and 12:30 mean something else when they are grouped in another way.
_MEASURE = re.compile(r"\d+\.\d+|(?:\d+\.)+\d(?:\.\d+)*|\d(?:\.\d+)+|.*\d[,:]\d.*")


def codes_in(text: str) -> list[str]:
    """Each stretch of two groups or more, closed up, so that a number is found without its area code too."""
    runs = dict.fromkeys(itertools.islice(_runs(text), 2 * MAX_CODES))
    return list(dict.fromkeys(code for run in runs for code in _stretches(run)))[:MAX_CODES]


def closed_up(typed: Sequence[str]) -> str:
    """These words of a query as one code, or nothing."""
    code = "".join(part for text in typed for part in words.folded_parts(text))
    return code if _is_code(code) and not any(map(_MEASURE.fullmatch, typed)) else ""


def _runs(text: str) -> Iterator[str]:
    for match in _FROM_DIGIT.finditer(text):
        before = _BEFORE.search(text, max(0, match.start() - 14), match.start())
        run = (before[0] if before else "") + match[0]
        if len(run) > SHORTEST and not run.isalnum():
            yield run


def _stretches(run: str) -> list[str]:
    if len(run) > 2 * LONGEST or any(map(_MEASURE.fullmatch, run.split())):
        return []
    groups = _GROUP.findall(words.fold(run))
    ends = itertools.combinations(range(len(groups) if len(groups) <= MAX_GROUPS else 0), 2)
    return [code for first, last in ends if _is_code(code := "".join(groups[first : last + 1]))]


def _is_code(text: str) -> bool:
    return SHORTEST <= len(text) <= LONGEST and text.isascii() and sum(map(str.isdigit, text)) >= FEWEST_DIGITS
