"""The language of the interface. The .po files are compiled when first used, so there is no build step."""

import functools
import io
from pathlib import Path
from typing import get_args

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import NullTranslations, Translations
from flask import Flask, g
from flask_babel import Babel, Domain, get_locale

from sites.settings.web import Language
from webui.searches.parameters import visitor_languages

LANGUAGES: tuple[str, ...] = get_args(Language)
SOURCE_LANGUAGE = "en"
FOLDER = Path(__file__).parents[1] / "translations"


class _PoDomain(Domain):
    def get_translations(self) -> NullTranslations:
        return _compiled(get_locale().language)


def install(app: Flask) -> None:
    Babel(app, locale_selector=_choose).domain_instance = _PoDomain()


@functools.cache
def _compiled(language: str) -> NullTranslations:
    compiled = io.BytesIO()
    if language == SOURCE_LANGUAGE:
        return Translations()
    with (FOLDER / f"{language}.po").open("rb") as source:
        write_mo(compiled, read_po(source, locale=language))
    compiled.seek(0)
    return Translations(compiled)


def _choose() -> str:
    """The first of the visitor's languages that is on offer."""
    primaries = (tag.partition("-")[0] for tag in visitor_languages(g.get("language")))
    return next((language for language in primaries if language in LANGUAGES), SOURCE_LANGUAGE)
