"""The fields that pages already hold in their JSON-LD and meta tags, each with a declaration that would read it."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

import msgspec
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from catalog.fields.numbers import read_whole
from pipelines.extractors.base import Source
from pipelines.extractors.blocks import clean
from pipelines.extractors.html.fields import meta_tags
from pipelines.extractors.html.fields.linked_data import LinkedData
from sites.settings.fields import FIELD_NAME, JSON_PATH, SECTION, TAKEN, FieldSettings, FieldType

MAX_OFFERS = 40
MAX_HELD = 300  # by one page
MAX_VALUE = 80  # characters. What is longer is prose
EXAMPLES = 3

# For browsers and other programs, or searched already.
_NO_FIELD = re.compile(
    r"viewport|robots|bot$|generator|token|csrf|nonce|verif|theme|scheme|^(?:twitter|fb|msapp|apple|mobile|siteseek|x-ua)"
    r"|^content-|refresh|referrer|image|logo|url|description|title|headline|^name$|locale|language|currency|action|crumb"
    r"|ispartof|site_name|format-detection|text$|body$",
    re.IGNORECASE,
)
_CODE = re.compile(r"sku|gtin|isbn|issn|mpn|id$|identifier|code$|phone|version|number$", re.IGNORECASE)
_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d\b.*|\d{4}-\d\d-\d\dT.*|\d\d?[./]\d\d?[./]\d{4}")
_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
_SAYS_LITTLE = ("name", "value", "amount")


class Held(msgspec.Struct, frozen=True):
    source: str  # the key of a declaration: jsonld or meta
    key: str
    values: list[str]


class Offer(msgspec.Struct):
    name: str
    declaration: dict[str, str]
    pages: int
    examples: list[str]


def held_by(source: Source) -> list[Held]:
    """It parses a web page, so it runs in the extraction pool."""
    _, markup = html_to_unicode(source.content_type, source.body, url=source.url)
    nodes = LexborHTMLParser(markup).css("meta, script")
    linked = LinkedData(nodes)
    paths = [path for path in dict.fromkeys(linked.paths()) if re.fullmatch(JSON_PATH, path)][:MAX_HELD]
    found = [("jsonld", path, linked.values(path)) for path in paths]
    found += [("meta", name, values) for name, values in meta_tags(nodes).items()]
    tidied = ((kind, key, [text for each in values if (text := clean(each[:500]))]) for kind, key, values in found)
    return [Held(kind, key, values[:20]) for kind, key, values in tidied if values and len(key) < 100][:MAX_HELD]


def offers_from(pages: Sequence[Sequence[Held]], site: FieldSettings) -> list[Offer]:
    """Those that most pages have come first. What is the same on every page would tell none apart."""
    seen: dict[tuple[str, str], list[list[str]]] = defaultdict(list)
    for held in (held for page in pages for held in page):
        seen[held.source, held.key].append(held.values)
    declared = {
        (kind, (getattr(each, kind) or "").lower()) for each in site.fields.values() for kind in ("jsonld", "meta")
    }
    offers: list[Offer] = []
    for (source, key), lists in sorted(seen.items(), key=lambda item: (-len(item[1]), item[0])):
        values = list(dict.fromkeys(value for each in lists for value in each))
        is_list = key.endswith(("keywords", "tags", "subject")) and any("," in value for value in values)
        is_prose = not is_list and 2 * sum(len(value) > MAX_VALUE or "://" in value for value in values) > len(values)
        is_constant = len(lists) == len(pages) > 2 and all(each == lists[0] for each in lists)
        if is_prose or is_constant or _NO_FIELD.search(key) or (source, key.lower()) in declared:
            continue
        declaration = {source: key} | ({"split": ","} if is_list else {})
        declaration |= {"type": kind} if (kind := _type_of(key, values)) != "keyword" else {}
        name = _name_for(key, {*site.fields, *(offer.name for offer in offers)})
        offers.append(Offer(name, declaration, len(lists), [value[:MAX_VALUE] for value in values[:EXAMPLES]]))
    return offers[:MAX_OFFERS]


def _type_of(key: str, values: Sequence[str]) -> FieldType:
    if all(map(_DATE.fullmatch, values)):
        return "date"
    return "number" if not _CODE.search(key) and None not in map(read_whole, values) else "keyword"


def _name_for(key: str, used: Collection[str]) -> str:
    """The last step that says something, with those before it as far as it takes to be new."""
    steps = ["_".join(_WORD.findall(step)).lower() for step in re.split("[.:]", key.replace("@type", "kind"))]
    steps = [step for step in steps if step and step not in _SAYS_LITTLE] or ["field"]
    names = ["_".join(steps[start:])[:36] for start in reversed(range(len(steps)))]
    stem = names[-1] if re.fullmatch(FIELD_NAME, names[-1]) else "field"
    names += [f"{stem}_{number}" for number in range(2, MAX_HELD + 100)]
    return next(name for name in names if re.fullmatch(FIELD_NAME, name) and name not in {*used, *TAKEN, SECTION})
