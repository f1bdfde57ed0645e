"""What the latest crawl of a site could not index, and the pages that lead there."""

import csv
import functools
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

import msgspec

from catalog.engine.client import Engine
from catalog.index.door import view_of
from catalog.index.store import ENDLESS, FRUITLESS, Record, Store
from catalog.search import keywords
from catalog.search.model import FacetValue
from pipelines.explain.redirects import follow
from pipelines.scoping import scope_of
from sites.site import Site
from sites.urls.identity import CACHED_URLS, Identity
from sites.urls.scope import Scope, extension_of

MAX_SOURCES = 20
SECTIONS = ("broken", "redirects", "skipped", "endless", "fruitless")


class Item(msgspec.Struct):
    url: str
    outcome: str
    detail: str
    status: int = 0
    links: int = 0  # how many pages link to it
    linked_from: list[str] = []  # the first of them


class Report(msgspec.Struct, kw_only=True):
    site: str
    outcomes: dict[str, int] = {}  # URLs by outcome, before duplicates are folded
    broken: list[Item] = []
    redirects: list[Item] = []
    skipped: list[Item] = []  # files that were not fetched, could not be read, or have no text
    endless: list[Item] = []  # one URL of each endless space
    fruitless: list[Item] = []  # one URL of each shape that was skipped
    keywords: list[FacetValue] = []


def report(engine: Engine, name: str, site: Site) -> Report:
    result, store = Report(site=name), Store(engine, name)
    if live := view_of(engine, name, site):
        result.keywords = keywords(engine, site, live)
    if (sweeps := store.sweeps()).latest:
        survey = _Survey(result, scope_of(site, sweeps.moves))
        survey.sort_records(store.records(sweeps.finished))
        survey.add_sources(store.records(sweeps.finished))
    return result


class _Survey:
    def __init__(self, result: Report, scope: Scope) -> None:
        self._result, self._scope = result, scope
        self._key = functools.lru_cache(CACHED_URLS)(Identity(scope.site).key)
        self._skipped_type = functools.lru_cache(CACHED_URLS)(self._why_skipped)
        self._items: dict[str, Item] = {}
        self._on_twin: dict[str, str] = {}  # by a URL's key, the outcome of its www or http twin

    def sort_records(self, records: Iterable[Record]) -> None:
        result, outcomes, ends = self._result, Counter[str](), {}
        for record in records:
            if record.kind == "page" and (home := self._scope.at_home(record.url)) != record.url:
                self._on_twin[self._key(home)] = record.outcome
            if record.kind == "page":
                outcomes[record.outcome] += 1
            if record.kind != "robots" and (record.outcome != "indexed" or record.failure or record.detail):
                ends[record.key] = msgspec.structs.replace(record, links=[], link_keys=[], link_dates=[])
        result.outcomes = dict(outcomes.most_common())
        for record in sorted(ends.values(), key=lambda record: record.url):
            item = Item(record.url, record.outcome, record.failure or record.detail, record.status)
            section = self._section(record, item, ends)
            if section is not None and self._items.setdefault(self._key(record.url), item) is item:
                section.append(item)
        result.endless = list({item.detail: item for item in reversed(result.endless)}.values())
        counts = Counter(item.detail for item in result.fruitless)
        examples = {item.detail: item for item in reversed(result.fruitless)}
        result.fruitless = [examples[detail] for detail, _ in counts.most_common()]
        for item in result.fruitless:
            item.detail += f" URLs skipped: {counts[item.detail]:,}."

    def _section(self, record: Record, item: Item, ends: dict[str, Record]) -> list[Item] | None:
        """The list that a record belongs in. A redirect's item is completed here."""
        result = self._result
        if record.kind == "listing" and not record.parent and not record.failure and record.outcome != "too_large":
            return None  # an address that was merely tried
        if record.outcome == "gone" and self._on_twin.get(record.key) == "indexed":
            return None  # the link works as it was written
        if record.outcome in ("gone", "error", "redirect") and self._is_second_try(record, ends):
            return None
        if record.outcome == "redirect" and not record.failure:
            chain = follow(record, lambda url: ends.get(self._key(url)))
            item.detail = " → ".join(chain.urls)
            if chain.loops:
                item.outcome, item.detail = "error", f"Its redirects never end: {item.detail}"
            elif chain.end and chain.end.outcome in ("gone", "error"):
                item.outcome, item.detail = chain.end.outcome, f"{item.detail}: {chain.end.detail}"
            return result.redirects if item.outcome == "redirect" else result.broken
        if record.failure or record.outcome in ("gone", "error"):
            return result.broken
        if record.detail.startswith(ENDLESS):
            return result.endless
        if record.detail.startswith(FRUITLESS):
            return result.fruitless
        was_read = record.outcome in ("robots", "noindex") or (record.kind == "listing" and record.type)
        return None if was_read else result.skipped

    def _is_second_try(self, record: Record, ends: dict[str, Record]) -> bool:
        """The twin of a URL that is missing or redirects to it. That URL is listed for both."""
        return (home := self._scope.at_home(record.url)) != record.url and self._key(home) in ends

    def add_sources(self, records: Iterable[Record]) -> None:
        for record in records:
            for key, url in {
                self._key(url): url for url in (*record.links, *record.nofollow_links, *record.listings)
            }.items():
                if key not in self._items and (cause := self._skipped_type(url)):
                    self._result.skipped.append(self._items.setdefault(key, Item(url, "excluded", cause)))
                if (item := self._items.get(key)) and key != record.key:
                    item.links += 1
                    item.linked_from = sorted([*item.linked_from, record.url])[:MAX_SOURCES]
        self._result.skipped.sort(key=lambda item: (item.outcome == "excluded", item.url))

    def _why_skipped(self, url: str) -> str | None:
        cause = self._scope.skipped_type(extension_of(urlsplit(url).path))
        return cause if cause and cause == self._scope.link_refusal(url) else None


def rows(reports: Iterable[Report]) -> Iterator[list[str | int]]:
    """The heading, then a row for each item and keyword."""
    yield ["site", "section", "url", "outcome", "status", "detail", "count", "linked_from"]
    for each in reports:
        for section in SECTIONS:
            for item in getattr(each, section):
                sources = " ".join(item.linked_from)
                yield [each.site, section, item.url, item.outcome, item.status or "", item.detail, item.links, sources]
        for keyword in each.keywords:
            yield [each.site, "keywords", "", "", "", keyword.value, keyword.count, ""]


def to_csv(reports: Iterable[Report]) -> str:
    """No cell is a formula, wherever a spreadsheet splits the line."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([inert(str(cell)) for cell in row] for row in rows(reports))
    return text.getvalue()


def inert(cell: str) -> str:
    """Where lists are separated by semicolons, a spreadsheet starts a new cell at one, even inside quotes."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", " ".join(cell.split()))
