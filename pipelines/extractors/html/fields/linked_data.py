"""A page's JSON-LD, asked by paths such as offers.price."""

import functools
import html
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from selectolax.lexbor import LexborNode

MAX_DEPTH = 4

Thing = dict[str, Any]

_START = re.compile(r"\{|\[(?=\s*\{)")
_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*[}\]])', re.DOTALL)
_VOCABULARY = re.compile(r"^(?:https?://schema\.org/|schema:)")
# These are on every page of a site, so they count only where a path names their type.
_OF_THE_SITE = frozenset({"WebSite", "BreadcrumbList", "SiteNavigationElement", "ImageObject", "WPHeader", "WPFooter"})
_ABOUT = ("mainEntity", "hasVariant")
_NAMES = ("name", "@value", "value", "ratingValue", "price")
_decoder = json.JSONDecoder(strict=False, parse_float=str, parse_int=str, parse_constant=lambda _: None)


class LinkedData:
    """Nothing is parsed until it is asked for."""

    def __init__(self, declarations: Sequence[LexborNode]) -> None:
        self._declarations = declarations

    def values(self, path: str) -> list[str]:
        """Those of the first thing that has any. A first step with a capital letter names the thing's type."""
        first, *rest = steps = path.split(".")
        starts = [(thing, rest) for thing in self.of_type(first)] if rest and first[0].isupper() else []
        for thing, remaining in starts or [(thing, steps) for thing in self.subjects]:
            if found := list(self._follow(thing, remaining)):
                return found
        return []

    def mentions(self, word: str) -> bool:
        return any(word in script for script in self._scripts)

    def of_type(self, name: str) -> list[Thing]:
        return [thing for thing in self._things if name in types_of(thing)]

    @functools.cached_property
    def subjects(self) -> list[Thing]:
        """What the page is about, then the page itself. Its publisher and its author are neither."""
        mentioned = {
            str(each.get("@id"))
            for thing in self._things
            for role in ("publisher", "author", "brand")
            for each in _listed(thing.get(role))
            if isinstance(each, dict) and "@id" in each
        }
        kept = [each for each in self._things if _OF_THE_SITE.isdisjoint(types_of(each))]
        kept = [each for each in kept if str(each.get("@id")) not in mentioned]
        return sorted(kept, key=lambda thing: bool(re.search(r"(?:Page|Organization)\b", " ".join(types_of(thing)))))

    def paths(self) -> Iterator[str]:
        """Each that leads to a value, some more than once."""
        pending = [(thing, "", 1) for thing in self.subjects]
        for thing, above, depth in pending:
            for name, value in thing.items():
                if name not in _ABOUT and (name[:1] != "@" or (name == "@type" and not above)):
                    inner = [each for each in map(self.resolved, _listed(value)) if isinstance(each, dict)]
                    if not inner:
                        yield above + name
                    elif depth < MAX_DEPTH and len(pending) < 200:
                        pending.append((inner[0], f"{above}{name}.", depth + 1))

    def resolved(self, value: Any) -> Any:
        """The thing that a reference leads to."""
        return self._by_id.get(str(value["@id"]), {}) | value if isinstance(value, dict) and "@id" in value else value

    def _follow(self, value: Any, steps: Sequence[str]) -> Iterator[str]:
        """A brand may be a thing with a name, or just the name. `brand` and `brand.name` both find either."""
        for each in map(self.resolved, _listed(value)):
            if isinstance(each, dict) and steps:
                name = steps[0] if steps[0] in each else _in_any_case(each, steps[0])
                yield from self._follow(each.get(name), steps[1:])
            elif isinstance(each, dict):
                yield from _texts(next((each[name] for name in _NAMES if name in each), None))
            elif not steps or ".".join(steps).lower() == "name":
                yield from _texts(each)

    @functools.cached_property
    def _by_id(self) -> dict[str, Thing]:
        return {str(thing["@id"]): thing for thing in reversed(self._things) if "@id" in thing and len(thing) > 1}

    @functools.cached_property
    def _scripts(self) -> list[str]:
        scripts = (node for node in self._declarations if node.tag == "script")
        return [node.text() for node in scripts if "ld+json" in (node.attributes.get("type") or "").lower()]

    @functools.cached_property
    def _things(self) -> list[Thing]:
        pending, things = list(map(_parsed, reversed(self._scripts))), []
        while pending:
            if isinstance(value := pending.pop(), list):
                pending += reversed(value)
            elif isinstance(value, dict):
                things.append(value)
                pending += [value.get(name) for name in (*_ABOUT, "@graph")]
        return things


def types_of(thing: Thing) -> list[str]:
    return list(_texts(thing.get("@type")))


def _parsed(script: str) -> Any:
    """Templates leave comments around it, and a comma after the last item."""
    if not (start := _START.search(script)):
        return None
    for mend in (str, functools.partial(_LAST_COMMA.sub, lambda found: found[1] or "")):
        try:
            return _decoder.raw_decode(mend(script[start.start() :]))[0]
        except (ValueError, RecursionError):
            continue
    return None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _in_any_case(thing: Thing, name: str) -> str:
    alike = (name, "lowPrice") if name == "price" else (name,)  # as an AggregateOffer has it
    return next((key for each in alike for key in thing if _VOCABULARY.sub("", key).lower() == each.lower()), name)


def _texts(value: Any) -> Iterator[str]:
    for each in _listed(value):
        each = each.get("@value") if isinstance(each, dict) else each
        if isinstance(each, bool):
            yield str(each).lower()
        elif isinstance(each, str):
            yield _VOCABULARY.sub("", html.unescape(each) if ";" in each else each)
