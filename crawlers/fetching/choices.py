"""A visitor's choice, such as a language or a light version, that a site remembers and that changes every later page.

A crawler follows every link, so it would make each choice in turn. It must see the site as a new visitor does.
"""

import re
from urllib.parse import unquote_plus, urlsplit

SHORT_VALUE = 12  # characters. A longer one identifies a visitor

_WORD = re.compile(r"[^\W_]+")
_TAG = r"[a-z]{2}(?:[-_][a-z]{2,4})?"
_LANGUAGE = "lang|locale|lng|culture|sprache|idioma"
_VERSION = "mobile|desktop|light|lite|text[-_]?only|contrast"
_CHOICE = re.compile(
    rf"{_LANGUAGE}|{_VERSION}|country|region|currency|theme|skin|style|layout|view|format|version|mode|font|print"
    r"|display|sort|per_?page"
)
_SESSION = re.compile(r"sess|sid$|^cfid$|^cftoken$")
_PERMISSION = re.compile(
    r"consent|accept|agree|terms|disclaim|verif|adult|(?<![a-z])age|enter|allow|access|gdpr|cookie|auth|login|token"
    r"|csrf|xsrf"
)
_SWITCH = re.compile(
    rf"(?:{_LANGUAGE})[\w.]{{0,20}}(?:\?\w+)?[/=_-]{_TAG}(?:[/?&]|$)"
    rf"|[?&]\w{{0,20}}(?:theme|skin|currency)=|[/?&=_-](?:{_VERSION})(?:[-_]?(?:version|view|mode))?/?(?:[?&=]|$)"
)


def is_choice(cookie: str, url: str, *, leads_back: bool = False) -> bool:
    """Whether this Set-Cookie header, in the reply to that URL, records a choice.

    Its link usually spells the choice out, or does nothing but set it and lead back to where the visitor was.
    """
    name, _, value = cookie.partition(";")[0].lower().partition("=")
    name, value = name.strip(), value.strip(' "')
    if _SESSION.search(name) or _PERMISSION.search(name):
        return False
    if _CHOICE.search(name) or (re.fullmatch(_TAG, value) and value != "ok"):
        return True
    words = _WORD.findall(_rest_of(url))
    return (leads_back and len(value) <= SHORT_VALUE) or (value.isalpha() and value in words) or name in words


def is_switch(url: str) -> bool:
    """Such a link may record a choice in the session on the server, with no new cookie to show it."""
    return bool(_SWITCH.search(_rest_of(url)))


def is_session(cookie: str) -> bool:
    return bool(_SESSION.search(cookie.partition("=")[0].strip().lower()))


def _rest_of(url: str) -> str:
    parts = urlsplit(url[:1000])
    return unquote_plus(f"{parts.path}?{parts.query}").lower().removesuffix("?")
