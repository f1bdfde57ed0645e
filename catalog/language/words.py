"""Words as the analyzers in es_mappings/pages.json see them, for the work that is done outside the engine."""

import functools
import re
import string
import unicodedata

import regex

MAX_LETTERS = 100  # the engine keeps this much of a word
LONGEST = 40  # letters of a word that may have forms

# Ranges that mean the same in Python's and in the engine's regular expressions, which know no Unicode properties.
# Scripts that are written without spaces are indexed a character at a time, and so are emoji.
SINGLES = (
    "\u0e01-\u0e4f\u0e5a-\u0ecf\u0eda-\u0eff\u1000-\u103f\u104a-\u109f"
    "\u1780-\u17d3\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9d\U0001f300-\U0001faff\U00020000-\U000323af"
)
LETTERS = (
    "0-9A-Za-z\u00aa\u00b5\u00ba\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02af\u0300-\u037d\u0386\u0388-\u0556\u0561-\u0587"
    "\u0591-\u05bd\u05bf-\u05f2\u0620-\u0669\u066e-\u06d3\u06d5-\u0963\u0966-\u0dff\u0f40-\u0fbc\u10a0-\u135f"
    "\u13a0-\u167f\u1e00-\u1fbc\u1fc2-\u1ffc\u2d00-\u2d7f\ufb00-\ufdfb\ufe70-\ufefc\uff10-\uff19\uff21-\uff3a\uff41-\uff5a"
    "\u00b2\u00b3\u2080-\u2089\u0e50-\u0e59\u0ed0-\u0ed9\u1040-\u1049\u17e0-\u17e9"
)
SMALL_DIGITS = "²³₀₁₂₃₄₅₆₇₈₉"
APOSTROPHES = "'’ʼ＇"
CLAUSE_ENDS = "、。，；：！？"  # these leave a gap in the index
INVISIBLE = "\u00ad\u200c\u200d\u2060"

_POINTS = "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew vowels and chant
# What the engine reads in place of a character. A small digit is a part of its own, so CO₂ is both co2 and co, 2.
VARIANTS = {
    **{digit: str(int(digit)) for digit in map(chr, range(0x660, 0x17EA)) if digit.isdecimal()},
    **{digit: f"-{unicodedata.digit(digit)}" for digit in SMALL_DIGITS},
    **dict.fromkeys(regex.findall(f"[{_POINTS}]", "".join(map(chr, range(0x591, 0x5C8)))), ""),
    "\u06a9": "\u0643",  # the Persian keyboard's kaf and yeh as the Arabic one's
    "\u06cc": "\u064a",
}

# Where the parts of a name meet. The engine finds the first kind, as in getName, and `unglued` the seams:
# HTTPServer, budget2024, 2024budget.
SEAM = "(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{3})(?=[0-9])|(?<=[0-9])(?=[A-Za-z]{3})"
HUMP = rf"(?<=\p{{Ll}})(?=\p{{Lu}})|{SEAM}"

_PART = regex.compile(rf"[{SINGLES}]|[a-z](?:\+\+|#)|\.net(?![{LETTERS}]|_+[{LETTERS}])|[{LETTERS}]+")
_SINGLE = regex.compile(f"[{SINGLES}]")
_HUMP = regex.compile(HUMP)
# From a seam to the end of its word. Starting with a capital or a digit lets the search skip most of a text.
_AFTER_SEAM = re.compile(
    "[A-Z0-9](?:(?<=[A-Z]{3})(?=[a-z]{2})|(?<=[A-Za-z]{3}[0-9])|(?<=[0-9])(?=[A-Za-z]{3}))[A-Za-z0-9]*"
)
_ALPHANUMERIC = string.ascii_letters + string.digits
_DROPPED = dict.fromkeys(map(ord, APOSTROPHES + INVISIBLE))
_UNDECOMPOSED = {
    "ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "ł": "l", "þ": "th", "ı": "i", "ħ": "h", "ς": "σ",
    "й": "й", "ї": "ї", "ў": "ў", "أ": "ا", "إ": "ا", "آ": "ا", "ى": "ي", "ة": "ه",
}  # fmt: skip
_UNDECOMPOSED |= {character: read.lstrip("-") for character, read in VARIANTS.items()}
_POINT = re.compile(f"[{_POINTS}\u0640\u064b-\u0652{INVISIBLE}]")
_WHOLE_WORD = regex.compile(r"\p{L}(?:[\p{L}\p{M}]++|'(?=[яюєї]))++")  # in Ukrainian an apostrophe is a letter
_ACCENT = regex.compile("[\u0300-\u036f\u0640\u064b-\u0652]")


@functools.lru_cache(maxsize=4096)
def parts(text: str) -> tuple[str, ...]:
    """The words and the parts of compounds, in small letters. Accents stay, for the stemmers."""
    text = unicodedata.normalize("NFC", _narrow(text)).translate(_DROPPED).replace("İ", "i").lower()
    return tuple(part[:MAX_LETTERS] for part in _PART.findall(text))


@functools.lru_cache(maxsize=4096)
def humps(text: str) -> tuple[str, ...]:
    """The parts, split also inside names such as getUserName, HTTPServer and budget2024."""
    return parts(_HUMP.sub(" ", text))


def unglued(text: str) -> list[str]:
    """The names in this text that the engine cannot take apart, with spaces between their parts."""
    ends = (match.end() for match in _AFTER_SEAM.finditer(text))
    names = (text[max(0, end - MAX_LETTERS) : end] for end in ends)
    return list(dict.fromkeys(_spaced(name[len(name.rstrip(_ALPHANUMERIC)) :]) for name in names))


@functools.lru_cache(maxsize=16384)
def _spaced(name: str) -> str:
    return _HUMP.sub(" ", name)


def vocabulary(text: str) -> list[str]:
    """Its distinct words as a dictionary writes them, in small letters."""
    small = unpointed(text.replace("İ", "i").replace("’", "'").replace("ʼ", "'").lower())
    return sorted({word for word in _WHOLE_WORD.findall(unicodedata.normalize("NFC", small)) if len(word) <= LONGEST})


def unpointed(text: str) -> str:
    """Without the vowel marks that Hebrew and Arabic mostly leave out, and what cannot be seen."""
    return _POINT.sub("", text)


def fold(text: str) -> str:
    """Without case, accents, width and apostrophes."""
    if text.isascii():
        return text.lower().replace("'", "")
    return "".join(map(fold_character, unicodedata.normalize("NFC", _narrow(text))))


def folded_parts(text: str) -> tuple[str, ...]:
    return tuple(map(fold, parts(text)))


@functools.lru_cache(maxsize=65536)
def fold_character(character: str) -> str:
    small = _narrow(character).translate(_DROPPED).lower()
    if small in _UNDECOMPOSED:
        return _UNDECOMPOSED[small]
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", small)))


def shared_start(*texts: str) -> int:
    """How many characters they all start with."""
    return next(
        (place for place, each in enumerate(zip(*texts, strict=False)) if len(set(each)) > 1), min(map(len, texts))
    )


def is_unspaced(text: str) -> bool:
    """Whether it starts in a script that is indexed a character at a time."""
    return text[:1] > "\x7f" and bool(_SINGLE.match(text))


def _narrow(text: str) -> str:
    """Only width and ligatures: full compatibility folding would glue "TM" to a trade name."""
    if text.isascii():
        return text
    return regex.sub("[\ufb00-\ufb06\uff01-\uff9f]+", lambda run: unicodedata.normalize("NFKC", run[0]), text)
