"""The query string of a search. A parameter that is left empty counts as left out."""

import re

from flask import request
from werkzeug.datastructures import MultiDict

from catalog.search.model import MAX_SIZE, WINDOW, BadSearch, SearchRequest, chosen_fields
from sites.settings.web import Profile

# `site` decides what the visitor may touch, so it belongs to the scope.
FILTERS = ("type", "language", "year")
MAX_FILTER_VALUES = 100
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{1,8}){0,3}")

Arguments = MultiDict[str, str]


def search_request(arguments: Arguments, profile: Profile) -> SearchRequest:
    return SearchRequest(
        query=arguments.get("q", "").strip(),
        page=_number(arguments, "page", 1, WINDOW),
        size=_number(arguments, "size", profile.results_per_page, MAX_SIZE),
        sort=arguments.get("sort", "").strip().lower() or "relevance",
        chosen={facet: values for facet in FILTERS if (values := _values(arguments, facet))} | _fields(arguments),
        as_typed=_flag(arguments, "as_typed"),
        languages=visitor_languages(profile.language),
    )


def visitor_languages(of_profile: str | None) -> tuple[str, ...]:
    """The `lang` parameter, the profile's language, and then the browser's wishes."""
    wishes = [request.values.get("lang"), of_profile, *(tag for tag, q in request.accept_languages if q)]
    tags = (tag.strip().lower().replace("_", "-") for tag in wishes if tag)
    return tuple(filter(_LANGUAGE_TAG.fullmatch, tags))


def _number(arguments: Arguments, name: str, default: int, most: int) -> int:
    if not (text := arguments.get(name, "").strip()):
        return default
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
        raise BadSearch(f"{name} must be a whole number from 1 to {most}.", name)
    return int(text)


def _flag(arguments: Arguments, name: str) -> bool:
    text = arguments.get(name, "").strip().lower()
    if text not in ("", "0", "false", "1", "true"):
        raise BadSearch(f"{name} must be true or false.", name)
    return text in ("1", "true")


def _values(arguments: Arguments, facet: str) -> list[str]:
    values = list(dict.fromkeys(value for given in arguments.getlist(facet) if (value := given.strip().lower())))
    if len(values) > MAX_FILTER_VALUES:
        raise BadSearch(f"{facet} may be given {MAX_FILTER_VALUES} times at most.", facet)
    if facet == "year" and not all(len(value) == 4 and value.isascii() and value.isdecimal() for value in values):
        raise BadSearch("year must have four digits.", facet)
    return values


def _fields(arguments: Arguments) -> dict[str, list[str]]:
    """Whether there is such a field is for the search to say, since that depends on who asks."""
    given = list(dict.fromkeys(filter(str.strip, arguments.getlist("field"))))
    if len(given) > MAX_FILTER_VALUES:
        raise BadSearch(f"field may be given {MAX_FILTER_VALUES} times at most.", "field")
    return chosen_fields(given)
