"""Where a reader sees a word begin and end, although its characters say otherwise."""

import re

# A reader of any format puts these around superscript. Unicode reserves them for such use.
RAISED, LOWERED = "\ufdd0", "\ufdd1"

_RAISED_RUN = re.compile(f"{RAISED}([^{RAISED}{LOWERED}]*){LOWERED}")
_LAST_WORD = re.compile(r"(?:[^\W\d_]+|\d|[.,;:])$")
_LONG_WORD = re.compile(r"[^\W\d_]{3}")
_ROMAN_NUMBER = re.compile(r"[IVXLC]+")
_CHARGE = re.compile(r"\d?[+−-]")
_SPACED_WORDS = re.compile(r"\S(?:\s+\S){3,}")
_WORD_GAP = re.compile(r"\s{2,}")


def part_marks(text: str) -> str:
    """Set footnote marks apart from their words. Powers, ordinals and isotopes stay whole: m2, 1st, XIXe, 14C."""
    text = text.replace(LOWERED + RAISED, "").replace(RAISED * 2, RAISED).replace(LOWERED * 2, LOWERED)
    return _RAISED_RUN.sub(_spaced, text).replace(RAISED, "").replace(LOWERED, "")


def _spaced(run: re.Match[str]) -> str:
    raised, text = run[1], run.string
    before = _LAST_WORD.search(text, max(run.start() - 8, 0), run.start())
    leads = raised[:1].isalnum() and before and _is_mark_after(before[0], raised)
    trails = raised[-1:].isalnum() and _LONG_WORD.match(text, run.end())
    return f"{' ' if leads else ''}{raised}{' ' if trails else ''}"


def _is_mark_after(word: str, raised: str) -> bool:
    if not word.isalpha():
        return raised[0].isdigit()
    if _CHARGE.fullmatch(raised) or (raised.isalpha() and _ROMAN_NUMBER.fullmatch(word)):
        return False
    return len(word) > 2 or (len(word) == 2 and raised[0].isdigit() and raised not in ("2", "3"))


def spells_words(pieces: list[str]) -> bool:
    """Whether these are the letters of spaced type, rather than short words, numbers or the alphabet of an index."""
    return (
        len(pieces) >= 4
        and sum(len(piece) == 1 for piece in pieces) >= len(pieces) * 0.7
        and sum(map(str.isalpha, pieces)) > len(pieces) / 2
        and pieces != sorted(pieces)
    )


def close_up(heading: str) -> str:
    """For a heading that was typed as "A N N U A L   R E P O R T"."""
    if _SPACED_WORDS.fullmatch(heading.strip()) and spells_words(heading.split()):
        return " ".join("".join(word.split()) for word in _WORD_GAP.split(heading))
    return heading
