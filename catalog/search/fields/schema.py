"""The fields of the sites that one search covers."""

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from catalog.fields.layout import Value, path_of, type_of
from catalog.fields.numbers import is_currency
from catalog.search.corpus import Corpus, Query
from catalog.search.fields import counting, numbers, sections
from catalog.search.fields.conditions import Condition, Reader, read_condition, to_query
from catalog.search.fields.counting import Counting
from catalog.search.model import BadSearch, FieldInfo, Shown
from sites.settings.fields import SECTION, OwnField
from sites.site import Site

MAX_SITES_WITH_SECTIONS = 5  # among more, the sites themselves are the parts to choose from

_EXAMPLES = {"number": "a number or a range, such as 10..100", "date": "a date or a range, such as 2024-06..2025"}


class Schema:
    """Where two sites declare one name, the first gives its label."""

    def __init__(self, corpus: Corpus, sites: Mapping[str, Site], chosen_sites: Sequence[str] = ()) -> None:
        self._corpus, self._sites = corpus, {name: sites[name] for name in corpus.generations}
        self._chosen_sites = [name for name in chosen_sites if name in self._sites] or list(self._sites)
        self._declared: dict[str, OwnField] = {}
        for site in self._sites.values():
            self._declared |= {name: field for name, field in site.fields.items() if name not in self._declared}

    @property
    def readers(self) -> dict[str, Reader]:
        """The operators, by name."""
        return {name: functools.partial(self._condition, name) for name in (*self._declared, SECTION)}

    def choice(self, name: str, values: Sequence[str]) -> Query:
        """The pages that have one of these values."""
        if name not in self.readers:
            raise BadSearch(f'field names "{name[:50]}", but the fields are: {", ".join(self.readers)}.', "field")
        conditions = [self._condition(name, value, stars=False) for value in values]
        if None in conditions:
            raise BadSearch(f"field {name} takes {_EXAMPLES[self._declared[name].type]}.", "field")
        return {"bool": {"should": [to_query(each) for each in conditions if each], "minimum_should_match": 1}}

    def order(self, sort: str) -> list[Query | str]:
        """Pages without a value come last either way."""
        if sort in ("relevance", "date"):
            return [{"date": {"order": "desc", "missing": "_last"}}, "_score"] if sort == "date" else []
        if not (field := self._declared.get(name := sort.removeprefix("-"))):
            raise BadSearch(f"sort must be {' or '.join(orders(list(self._declared)))}.", "sort")
        path = path_of("key" if field.type == "keyword" else field.type, name)
        unmapped = "double" if field.type == "number" else field.type
        order = {"order": "asc" if sort == name else "desc", "missing": "_last", "unmapped_type": unmapped}
        return [{path: order}, "_score"]

    @functools.cached_property
    def countings(self) -> dict[str, Counting | None]:
        """For each facet. None where no page has a value."""
        found: dict[str, Counting | None] = {}
        if SECTION not in self._declared:
            known = self._sections() if len(self._chosen_sites) <= MAX_SITES_WITH_SECTIONS else []
            found[SECTION] = sections.counting(known) if known else None
        for name, field in self._declared.items():
            if field.facet and field.type == "number":
                found[name] = numbers.counting(name, self._spreads[name])
            elif field.facet:
                found[name] = (counting.of_years if field.type == "date" else counting.of_keywords)(name)
        return found

    def described(self) -> list[FieldInfo]:
        found = []
        for name, field in self._declared.items():
            unit = field.unit or self._spreads[name].currency if field.type == "number" else ""
            label = field.label or name.replace("_", " ").replace("-", " ").capitalize()
            money = bool(unit) and is_currency(unit)
            found.append(
                FieldInfo(name, field.type, label, unit, is_money=money, has_facet=field.facet, shown=field.shown)
            )
        return found

    def of_hit(self, site: str, stored: Mapping[str, Value]) -> dict[str, Shown]:
        """Only what is declared now, in that order."""
        declared = self._sites[site].fields.items()
        return {
            name: _shown(stored[name])
            for name, each in declared
            if name in stored and type_of(stored[name]) == each.type
        }

    def _condition(self, name: str, text: str, *, stars: bool = True) -> Condition | None:
        if field := self._declared.get(name):
            return read_condition(name, field.type, text, stars=stars)
        found = sections.condition(self._sections(), text)
        return found if found.values or not stars else None  # section:12 may be what a page says

    def _sections(self) -> list[sections.Section]:
        return [each for site in self._chosen_sites for each in sections.sections_of(self._corpus, site)]

    @functools.cached_property
    def _spreads(self) -> dict[str, numbers.Spread]:
        found = defaultdict(list)
        for site, settings in self._sites.items():
            if names := tuple(name for name, field in settings.fields.items() if field.type == "number"):
                for name, spread in numbers.spreads(self._corpus, site, names).items():
                    found[name].append(spread)
        return {name: numbers.joined(each) for name, each in found.items()}


def orders(names: Sequence[str]) -> list[str]:
    return ["relevance", "date", *(sign + name for name in names for sign in ("", "-"))]


def _shown(value: Any) -> Shown:
    if isinstance(value, list):
        return value[0] if len(value) == 1 else value
    return int(value) if isinstance(value, float) and value.is_integer() else value
