"""/widget.js: one file, joined from the scripts and styles that the widget shares with the pages."""

import functools
import gzip
import json
import re

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue
from flask_babel import force_locale, gettext, ngettext

from sites.settings.web import ANY_ORIGIN
from webui.serving.context import current
from webui.visitor.templating import STATIC
from webui.visitor.translating import LANGUAGES

blueprint = Blueprint("widget", __name__)

STYLES = ("tokens.css", "parts.css", "widget/widget.css")
SCRIPTS = (
    "parts.js",
    *(f"widget/{name}.js" for name in ("member", "client", "look", "memory", "fields", "results", "widget")),
)
CACHE_SECONDS = 3600
_COMMENT = re.compile(r"^ *(//[^\n]*|/\*.*?\*/)\n", re.MULTILINE | re.DOTALL)  # on lines of its own


@blueprint.get("/widget.js")
def script() -> ResponseReturnValue:
    plain, packed = _bundle(ANY_ORIGIN not in current().config.web.allowed_origins)
    compress = bool(request.accept_encodings["gzip"])
    response = Response(packed if compress else plain, mimetype="text/javascript")
    response.headers.update({"Content-Encoding": "gzip"} if compress else {})
    response.headers.update(
        {
            "Cache-Control": f"public, max-age={CACHE_SECONDS}",
            "Vary": "Accept-Encoding",
            "Access-Control-Allow-Origin": "*",
            "Cross-Origin-Resource-Policy": "cross-origin",
        }
    )
    response.add_etag()
    return response.make_conditional(request)


@functools.cache
def _bundle(cookies_allowed: bool) -> tuple[bytes, bytes]:
    constants = {
        "COOKIES_ALLOWED": cookies_allowed,
        "STYLES": _joined(STYLES),
        "MESSAGES": {language: _messages(language) for language in LANGUAGES},
    }
    head = "".join(f"const {name} = {json.dumps(value, ensure_ascii=False)};\n" for name, value in constants.items())
    plain = f'(() => {{\n"use strict";\n{head}{_joined(SCRIPTS)}}})();\n'.encode()
    return plain, gzip.compress(plain, mtime=0)


def _joined(names: tuple[str, ...]) -> str:
    return _COMMENT.sub("", "".join((STATIC / name).read_text(encoding="utf-8") for name in names))


def _messages(language: str) -> dict[str, str]:
    """The script puts a value in the place of {}."""
    with force_locale(language):
        return {
            "search": gettext("Search"),
            "suggestions": gettext("Suggestions"),
            "placeholder": gettext("What are you looking for?"),
            "meant": gettext("Did you mean %(query)s?", query="{}"),
            "close": gettext("Close"),
            "one": ngettext("%(count)s result", "%(count)s results", 1, count="{}"),
            "other": ngettext("%(count)s result", "%(count)s results", 2, count="{}"),
            "nothing": gettext("No results for %(query)s", query="{}"),
            "corrected": gettext("Showing results for %(query)s.", query="{}"),
            "any": gettext("No page has all of these words together. These have some of them."),
            "meaning": gettext("No page has all of these words together. These are close in meaning."),
            "answer": gettext("Answer"),
            "similar": gettext("Nothing matches exactly. These pages have similar words."),
            "shortened": gettext("The query is too long or too complex, so part of it was left out."),
            "asTyped": gettext("Search only for %(query)s", query="{}"),
            "excluded": gettext("Pages with %(words)s are left out.", words="{}"),
            "excludedInstead": gettext("Search for this text instead"),
            "text": gettext("Searched for %(words)s as text.", words="{}"),
            "textInstead": gettext("Leave out pages with it instead"),
            "pinned": gettext("Recommended"),
            "page": gettext("Page %(number)s", number="{}"),
            "passage": gettext("Go to the passage"),
            "filters": gettext("Filters"),
            "section": gettext("Section"),
            "order": gettext("Order"),
            "best": gettext("Best match"),
            "number": gettext("low to high"),
            "-number": gettext("high to low"),
            "date": gettext("earliest first"),
            "-date": gettext("latest first"),
            "more": gettext("More results"),
            "all": gettext("Open the search page"),
            "loading": gettext("Searching…"),
            "again": gettext("Try again"),
            "signIn": gettext("Sign in to search these pages"),
            "signInLink": gettext("Sign in"),
            "notHere": gettext("There is nothing here"),
            "lost": gettext("Your sign-in could not be confirmed, so only public pages were searched."),
            "notReady": gettext("Search is being set up"),
            "unavailable": gettext("Search is unavailable"),
            "tooFast": gettext("Too many searches"),
            "refused": gettext("This search cannot be run"),
        }
