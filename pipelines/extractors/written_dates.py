"""Finds a date as people write it. The names of months come from CLDR, so any language is read."""

import functools
import re
from collections.abc import Iterator
from datetime import date

# Tried when the text does not say its language, or says it wrongly. Where two spell different months alike, the
# earlier wins.
_COMMON_LANGUAGES = "en de fr es it pt nl sv da nb fi pl cs ru uk tr el hu ro id ar"
_BUDDHIST_ERA = 543

YEAR = re.compile(r"\d(?<!\d\d)\d{3}(?!\d)")  # a pattern that starts by looking behind is tried at every letter
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d.])(\d\d?)([-/]|\. ?| tháng )(\d\d?)(?:\2| năm |, )(\d{4})(?!\d)")
_TOKEN = re.compile(r"\d+(?::\d+)*|[^\s\d.,،/():'’–-]+")
_REACH = 3  # tokens between the parts of a date, as in "1st of March" and "2021. gada 15. marts"


@functools.lru_cache(maxsize=256)
def find_date(text: str, language: str) -> date | None:
    """The first whole date. 01/02/2024 is passed over unless the language says how to read it."""
    for _, year, month, day in sorted([*_in_figures(text, language), *_in_words(text, language)]):
        try:
            return date(year - _BUDDHIST_ERA * (year > 2400 and language in ("th", "")), month, day)
        except ValueError:
            continue
    return None


def month_of(word: str, language: str) -> int:
    """Its number, or 0 for any other word."""
    word = word.lower().removeprefix("ב")  # Hebrew writes "in March" as one word
    # The short forms of other languages are common words: "des", "out", "set".
    return _months(language or "en").get(word) or (_months(_COMMON_LANGUAGES).get(word, 0) if len(word) > 3 else 0)


def _in_figures(text: str, language: str) -> Iterator[tuple[int, int, int, int]]:
    for found in _YEAR_FIRST.finditer(text):
        yield found.start(), int(found[1]), int(found[2]), int(found[3])
    for found in _YEAR_LAST.finditer(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        if second > 12:
            yield found.start(), year, first, second
        elif first > 12 or first == second or found[2] not in "-/" or _puts_day_first(language):
            yield found.start(), year, second, first


def _in_words(text: str, language: str) -> Iterator[tuple[int, int, int, int]]:
    tokens = list(_TOKEN.finditer(text))
    words = [token[0] for token in tokens]

    def numbers_near(position: int, lengths: tuple[int, ...]) -> Iterator[int]:
        """The nearest first. A day before its month beats an hour after it."""
        around = (position + side * distance for distance in range(1, _REACH + 1) for side in (-1, 1))
        return (
            int(words[n]) for n in around if 0 <= n < len(words) and words[n].isdecimal() and len(words[n]) in lengths
        )

    years = [n for n, word in enumerate(words) if len(word) == 4 and word.isdecimal()]
    near_years = sorted({n for at in years for n in range(max(at - _REACH, 0), min(at + _REACH + 1, len(words)))})
    dated = [
        (n, year, day)
        for n in near_years
        if not words[n].isdecimal() and (day := next(numbers_near(n, (1, 2)), 0))
        if (year := next(numbers_near(n, (4,)), 0))
    ]
    # The page's own language comes first, since the others take long to load.
    for months in (language or "en", _COMMON_LANGUAGES):
        found = False
        for position, year, day in dated:
            if month := _months(months).get(words[position].lower().removeprefix("ב")):
                found = True
                yield tokens[position].start(), year, month, day
        if found:
            return


@functools.lru_cache(maxsize=64)
def _months(languages: str) -> dict[str, int]:
    from babel import Locale, localedata

    months: dict[str, int] = {}
    for language in filter(localedata.exists, languages.split()):
        names = Locale(language).months
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for number, name in names[context][width].items():
                    words = _TOKEN.findall(name.lower())
                    # Catalan has "de març". A name with a number in it is read as figures.
                    if words and not any(map(str.isdecimal, words)):
                        months.setdefault(words[-1].removeprefix("ב"), number)
    return months | ({"sept": 9} if "en" in languages.split() else {})


@functools.lru_cache(maxsize=64)
def _puts_day_first(language: str) -> bool:
    """English is written both ways."""
    from babel import Locale, localedata

    if language in ("", "en") or not localedata.exists(language):
        return False
    return str(Locale(language).date_formats["short"].pattern).startswith("d")
