"""Reads a number or a price as people write it. Separators and words such as "million" come from CLDR."""

import functools
import unicodedata
from decimal import Decimal
from typing import NamedTuple

import regex

MAX_NUMBER = 10**15  # a double holds every whole number up to here
MAX_TEXT = 500

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_PLAIN = str.maketrans("−‒\u00a0\u202f\u2009’ʼ٫٬，．－￥＄", "--   ''.',.-¥$", "\u200e\u200f\u061c")
_FIGURES = regex.compile(
    rf"""(?<![\d.,]\d*|[{_RAISED}])
    (?: (?<figures>
          \d{{1,3}} (?:(?<gap>[ '])\d{{3}}(?!\d)) (?:\g<gap>\d{{3}}(?!\d))* (?:[.,]\d+)?
        | \d+ (?:[.,]\d+)*
        | (?<![\p{{L}}.])\.\d+ )
        (?: [.,]?(?<cents>[{_RAISED}]{{2}}) | (?<!\d[.,]\d\d)\ ?(?<inner>[€£])\ ?(?<cents>\d\d)(?![\d.,]?\d|\ ?[€£%])
          | \ ?(?<fraction>[¼½¾⅓⅔]) )?
      | (?<fraction>[¼½¾⅓⅔]) )
    | (?<=\p{{L}}\.) (?<figures>\d+(?:[.,]\d+)*)""",
    regex.VERBOSE,
)
_LOCAL = "kr|zł|Kč|Ft|lei|Fr|SFr|Rs|Rp|RM|руб|грн|лв|TL|euros?|円|元|원"
_CURRENCY = rf"(?:[A-Z]{{1,2}}\$|\p{{Sc}}|(?<!\p{{Latin}})(?:[A-Z]{{3}}|(?i:{_LOCAL})\.?)(?!\p{{Latin}}))"
_BEFORE = regex.compile(rf"(?r)(?<minus>(?<![\p{{L}}\d%] ?)-|(?<=\p{{L}} )-)?(?:(?<money>{_CURRENCY}) ?(?<minus>-)?)?$")
_AFTER = regex.compile(rf"(?:[.,][-–—]+)?(?: ?[-–—] ?\d[\d.,]*)? ?(?<money>{_CURRENCY})(?!\d)")
_PENCE = regex.compile(r"p(?!\w|\.\w)| ?¢")
_SCALE = regex.compile(r" ?(?<word>[万萬億亿千만억천]|[\p{L}\p{M}]+)\.?")
_EAST_ASIAN = {"千": 3, "천": 3, "万": 4, "萬": 4, "만": 4, "億": 8, "亿": 8, "억": 8}
_ENGLISH = {"k": 3, "m": 6, "mn": 6, "bn": 9, "lakh": 5, "lakhs": 5, "crore": 7, "crores": 7}
_NOT_THE_PRICE = regex.compile(
    r"(?ri)\b(?:was|rrp|msrp|list|regular|original|old|save|statt|uvp|vorher|avant|antes|prima)\b[\p{L} ]{0,12}\W*$"
)
_FREE = regex.compile(r"(?i)\W*(?:(?:\p{L}+:) ?)?(?:free|kostenlos|grat(?:is|uite?|uito)|grátis|免费|無料)\W*")
_THREE_DECIMALS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})


class Amount(NamedTuple):
    number: float
    currency: str = ""  # as it was written: £, EUR


class _Found(NamedTuple):
    amount: Amount
    start: int
    end: int


def read_amount(text: str, locale: str = "") -> Amount | None:
    """The price in the text, or else its first number. `locale` decides where 1.234 could be either."""
    text = _plain(text)
    if _FREE.fullmatch(text):
        return Amount(0)
    found = _amounts(text, locale)
    prices = [each for each in found if each.amount.currency]
    today = [each for each in prices if not _NOT_THE_PRICE.search(text, 0, each.start)]
    return next((each.amount for each in (*today, *prices, *found)), None)


def read_whole(text: str) -> float | None:
    """The number, if the text is one and nothing more but a currency."""
    found = _amounts(text := _plain(text), "")
    return found[0].amount.number if found and (found[0].start, found[0].end) == (0, len(text)) else None


def is_currency(unit: str) -> bool:
    from babel.numbers import is_currency as is_code

    is_shaped = bool(regex.fullmatch(_CURRENCY, unit))
    return is_shaped and (not regex.fullmatch("[A-Z]{3}", unit) or bool(is_code(unit)))


def written(number: float) -> str:
    """Without an exponent, and a whole number without a point."""
    return format(Decimal(repr(float(number))).normalize(), "f")


def _plain(text: str) -> str:
    text = " ".join(text[:MAX_TEXT].translate(_PLAIN).split())
    return text if text.isascii() else regex.sub(r"\d", lambda digit: str(int(digit[0])), text)


def _amounts(text: str, locale: str) -> list[_Found]:
    found: list[_Found] = []
    for match in _FIGURES.finditer(text):
        if (not found or match.start() >= found[-1].end) and (each := _amount(text, match, locale)):
            found.append(each)
    return found


def _amount(text: str, match: "regex.Match[str]", locale: str) -> _Found | None:
    before = _BEFORE.search(text, 0, match.start())
    assert before
    currency, end = _currency(before["money"] or match["inner"]), match.end()
    start = before.start() if currency or not before["money"] else match.start()
    power, past_scale = _scale(text, end, locale, bool(currency))
    if not currency and (after := _AFTER.match(text, past_scale)) and (currency := _currency(after["money"])):
        past_scale = after.end()
    figures = (match["figures"] or "0").replace(" ", "").replace("'", "")
    if (number := _value(figures, locale, currency, is_whole=bool(match["cents"]))) is None:
        return None
    if match["cents"]:
        number += Decimal(unicodedata.normalize("NFKC", match["cents"])) / 100
    if match["fraction"]:
        number += Decimal(f"{unicodedata.numeric(match['fraction']):.3f}")
    number, end = number.scaleb(power), past_scale
    if text[match.end() : match.end() + 1] in _EAST_ASIAN and (rest := _FIGURES.match(text, end)):  # 1万2000
        if not (lower := _amount(text, rest, locale)):
            return None
        number, currency, end = number + Decimal(lower.amount.number), currency or lower.amount.currency, lower.end
    elif not currency and not power and (pence := _PENCE.match(text, end)) and number < 100:
        number, currency, end = number / 100, "£" if pence[0] == "p" else "$", pence.end()
    if before["minus"] and start < match.start():
        number = -number
    return _Found(Amount(float(number) + 0, currency), start, end) if abs(number) < MAX_NUMBER else None


def _currency(written: str | None) -> str:
    return written if written and is_currency(written) else ""


def _scale(text: str, end: int, locale: str, is_money: bool) -> tuple[int, int]:
    """The power of ten that follows, and its end. One letter is a unit, as in 5 m, unless it follows money."""
    if not (match := _SCALE.match(text, end)):
        return 0, end
    word = match["word"].lower()
    if word in _EAST_ASIAN:
        return _EAST_ASIAN[word], match.end()
    after = _AFTER.match(text, match.end())
    is_money = is_money or bool(after and _currency(after["money"]))
    power = _scales(locale or "en").get(word) or _ENGLISH.get(word) or _scales("en").get(word)
    return (power, match.end()) if power and (is_money or len(word) > 2) else (0, end)


def _value(figures: str, locale: str, currency: str, *, is_whole: bool) -> Decimal | None:
    """None for what is no number, such as a date or 1.2.3."""
    *groups, last = regex.split("[.,]", figures)
    marks = regex.findall("[.,]", figures)
    if not marks:
        return Decimal(figures)
    if len(marks) > 1:
        is_decimal = marks[-1] != marks[0]
    elif len(last) != 3 or not 0 < len(groups[0]) <= 3 or groups[0][0] == "0":
        is_decimal = True
    elif is_whole or (currency and currency not in _THREE_DECIMALS and last[-1] == "0"):
        is_decimal = False  # no price is written 1.200 for 1.20
    else:
        is_decimal = marks[0] == _decimal_mark(locale)
    whole, fraction = (groups, last) if is_decimal else ([*groups, last], "0")
    is_grouped = len(whole) == 1 or (len(whole[-1]) == 3 and all(len(group) in (2, 3) for group in whole[1:]))
    return Decimal(f"{''.join(whole)}.{fraction}") if is_grouped and len(set(marks[: len(whole) - 1])) < 2 else None


@functools.lru_cache(maxsize=256)
def known_locale(tag: str) -> str:
    """As CLDR names it: with its region, or else without, or else nothing."""
    from babel import localedata

    language, _, rest = tag.replace("_", "-").partition("-")
    names = (f"{language.lower()}_{rest.rpartition('-')[2].upper()}", language.lower())
    return next((name for name in names if regex.fullmatch(r"\w+", name) and localedata.exists(name)), "")


@functools.lru_cache(maxsize=256)
def _decimal_mark(locale: str) -> str:
    from babel.numbers import get_decimal_symbol

    return get_decimal_symbol(known_locale(locale) or "en")


@functools.lru_cache(maxsize=256)
def _scales(locale: str) -> dict[str, int]:
    from babel import Locale

    scales: dict[str, int] = {}
    for plurals in Locale.parse(known_locale(locale) or "en").compact_decimal_formats.values():
        for patterns in plurals.values():
            for magnitude, pattern in patterns.items():
                if match := regex.fullmatch(r"(0+)\s?([\p{L}\p{M}]+)(?:'\.')?", pattern.pattern):
                    scales.setdefault(match[2].lower(), len(magnitude) - len(match[1]))
    return scales
