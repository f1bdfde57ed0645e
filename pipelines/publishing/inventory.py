"""The first pass of publishing: what the store says the site is, under today's rules."""

import functools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator

import msgspec

from catalog.content import Content, pack, unpack
from catalog.index.pushed import Pushed
from catalog.index.stamps import lot_of
from catalog.index.store import MAX_REDIRECTS, Record
from pipelines.publishing.model.circles import among
from pipelines.publishing.model.copies.exact import digest_of
from pipelines.publishing.model.keeping.ledgers import Groups, Ledger
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.outline import Outline
from sites.audience import OPEN, Audience, both, is_within
from sites.urls.access import Access
from sites.urls.identity import CACHED_URLS, Identity
from sites.urls.routes import without_anchor
from sites.urls.scope import Scope

MAX_KIN = 2000  # redirects and copies of one page that a few changes take into account

_COPY = "="  # starts the tie of pages with one text. Any other tie is a key
_SUMS = "sums"


class _Node(msgspec.Struct, omit_defaults=True, gc=False):
    """A page that may be published, or a redirect."""

    url: str
    target: str = ""  # the key that it redirects to
    failed_urls: list[str] = []
    audience: Audience = OPEN


class Inventory:
    """Give it every record of a site, or those that have changed since its tables were saved."""

    def __init__(self, tables: Tables, scope: Scope, stored: Callable[[str], Record | None] = lambda key: None) -> None:
        """`stored` gives the record of a page that has not changed."""
        self.tables, self.scope, self.site, self._stored = tables, scope, scope.site, stored
        self.key = functools.lru_cache(CACHED_URLS)(Identity(scope.site).key)
        self.link_key = link_key_in(scope, self.key)
        self._in_scope = functools.lru_cache(CACHED_URLS)(lambda url: scope.refusal(url) is None)
        self.text = functools.lru_cache(2)(lambda key: unpack(self.packed(key), links=False))  # not to be altered
        self.hidden: Collection[str] = ()  # the keys of pages that were taken down, which lend no link text
        self.changed: set[str] = set()  # unless it is the whole site
        self.ahead: set[str] = set()  # pages that were read, whose stored records are not those that were published
        self._audiences = {tuple(scope.site.audience)}
        self.has_login = bool(scope.site.login)
        self.access = [Access(scope.site.access, scope.site.default_documents)]  # all of them hold
        self.web_pages: Counter[Audience] = Counter()  # of a whole site
        self._records, self._outlines = tables.scratch(Record), tables.scratch(Outline)
        self._nodes = tables.table("nodes", _Node)
        self._stamps = Ledger(tables, "stamps", tuple[str, int], _spread_stamp)
        self._spellings = Ledger(tables, "spellings", str, self._spread_spelling)
        self._dates = Ledger(tables, "dates", tuple[str, str], lambda dated: [(self.key(dated[0]), dated[1], 1)])
        self._kin = Groups(tables, "kin", MAX_KIN)
        self._covers = Groups(tables, "covers")  # pushed records, by the key of the page whose URL they have

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            if record.kind != "robots":
                self._add(record)

    def cover(self, records: Iterable[Pushed], *, is_deleted: Callable[[Pushed], bool] = lambda record: False) -> None:
        """Pushed records take the place of the pages with their URLs. For a whole site, this comes before `add`."""
        for record in records:
            if without_anchor(record.url) == record.url and self._in_scope(record.url):
                self._covers.give(record.key, [] if is_deleted(record) else [self.key(record.url)])
        for key in () if self.tables.is_whole else self._covers.changes():
            if key in self._stamps.given and (page := self._stored(key)):
                self._add(page)

    def is_covered(self, key: str) -> bool:
        return bool(self._covers.of(key))

    def remove(self, key: str) -> None:
        """A record that is no part of the site any more."""
        self._add(Record(key=key, url="", kind="", outcome=""))
        self._stamps.give(key, [])

    def __iter__(self) -> Iterator[str]:
        """The keys of a whole site's pages."""
        return iter(self._records)

    @property
    def audiences(self) -> list[list[str]]:
        """That of the settings, and each that a page was crawled for."""
        return sorted(list(audience) for audience in self._audiences if audience)

    def stamp_sums(self) -> dict[int, int]:
        return {int(lot): total for lot, total in (self._stamps.of(_SUMS) or {}).items()}

    def stamps_in(self, lot: int) -> dict[str, int]:
        return self._stamps.of(str(lot)) or {}

    def knows(self, record: Record) -> bool:
        """Whether the tables were made from this very record."""
        return self._stamps.given.get(record.key) == [(record.key, record.stamp)]

    def is_page(self, key: str) -> bool:
        return bool((node := self._nodes.get(key)) and not node.target)

    def audience_of(self, key: str) -> Audience:
        """Of a page. Its document takes nothing from a page that a part of this audience may not see."""
        return self._nodes[key].audience

    def ruled(self, url: str) -> Audience:
        return functools.reduce(both, (access.audience(url) for access in self.access))

    def url_of(self, key: str) -> str:
        """The shortest spelling by which a page is linked."""
        node = self._nodes[key]
        linked = (each.rpartition("\n") for each in self._spellings.of(key) or ())
        spelling = min([url for by, _, url in linked if is_within(node.audience, by)] or [node.url], key=shortest)
        return node.url if spelling in node.failed_urls else min(node.url, spelling, key=shortest)

    def date_of(self, key: str) -> str:
        """What sitemaps and feeds say."""
        return max(self._dates.of(key) or [""])

    def record(self, key: str) -> Record:
        """As much of a page's record as its document is made from."""
        if not (record := self._records.get(key)):
            record = self._stored(key) or Record(key=key, url="")
            if not self.knows(record):
                self.postpone(key)
            self._records[key] = record = _slim(record)
        return record

    def postpone(self, key: str) -> None:
        """Its document stays as it is, and the next crawl's publish takes its record for a changed one."""
        self.ahead.add(key)
        self._stamps.give(key, [(key, 1)])

    def packed(self, key: str) -> bytes:
        return self.record(key).content or pack(Content("html"))

    def content(self, key: str) -> Content:
        return unpack(self.packed(key))

    def outline(self, key: str) -> Outline:
        return self._outlines.get(key) or Outline.of(self.text(key))

    def resolve(self, url: str) -> str | None:
        return self.page_at(self.link_key(url))

    def page_at(self, key: str) -> str | None:
        """The key of the page at which its redirects end."""
        for _ in range(MAX_REDIRECTS + 1):
            if not (node := self._nodes.get(key)):
                break
            if not node.target:
                return key
            key = node.target
        return None

    def families(self) -> Iterator[list[str]]:
        """The keys that redirects, canonical links and equal texts join: all, or those that the changes touch."""
        seen = self.tables.scratch(bool)
        for first in self if self.tables.is_whole else sorted(self._unsettled()):
            if first not in seen:
                family, known = [first], {first}
                for key in family:
                    ties = [tie for tie in self._kin.given.get(key) or () if tie not in known]
                    found = [each for tie in (key, *ties) for each in self._tied_by(tie, tie == key)]
                    family += sorted(set(found) - known)
                    known.update(found, ties)
                for key in family:
                    seen[key] = True
                yield sorted(family)

    def moved(self) -> set[str]:
        """The keys that have become pages or redirects, ceased to be, or lead elsewhere."""
        return set(self._nodes.changes())

    def redated(self) -> Iterable[str]:
        return self._dates.changes()

    def _add(self, record: Record) -> None:
        key = self.key(record.url) if record.kind == "page" else record.key
        self._stamps.give(record.key, [(record.key, record.stamp)])
        is_read = record.kind == "page" and record.outcome == "indexed" and self._in_scope(record.url)
        is_read = is_read and not self.is_covered(key)
        content = unpack(record.content, links=False) if is_read and record.content else Content("")
        audience = both(record.own_audience(content), self.ruled(record.url)) if is_read else OPEN
        self._spellings.give(record.key, [among(audience, url) for url in record.links] if audience else record.links)
        self._dates.give(record.key, record.link_dates)
        before = None if self.tables.is_whole else self._nodes.get(key)
        if not self.tables.is_whole:
            self.changed.add(key)
            self._nodes[key] = self._records[key] = self._outlines[key] = None
            self._kin.give(key, [])
        elif key != record.key:
            self.tables.give_up()  # a rule is newer than the crawl, and may make two records one page
        known = self._nodes.get(key)
        if record.kind != "page":
            return
        if record.outcome == "redirect" and not known:
            self._nodes[key] = _Node(record.url, target := self.key(record.target))
            self._kin.give(key, [target])
        elif is_read:
            if known and not known.target and shortest(known.url) < shortest(record.url):
                return
            self._nodes[key], self._records[key] = _Node(record.url, "", record.failed_urls, audience), _slim(record)
            self._outlines[key] = Outline.of(content) if record.content else None
            self._audiences.add(tuple(record.audience))
            if content.type == "html":
                self.web_pages[audience] += 1
                if before and not before.target and before.audience != audience:
                    self.tables.give_up()  # the template has learned from it
            ties = [_COPY + digest.hex()] if (digest := digest_of(content)) else []
            canonical = self.link_key(content.canonical) if content.canonical else key
            self._kin.give(key, ties + [canonical] * (canonical != key))

    def _unsettled(self) -> set[str]:
        """The changed keys, those that they were or are tied to, and the pages that are linked by another spelling."""
        keys = self.changed.union(*(self._tied_by(tie, False) for tie in self._kin.visited()))
        for key, before in self._spellings.changes().items():
            if before.keys() != (self._spellings.of(key) or {}).keys() and self.is_page(key):
                keys.add(key)
        return keys

    def _tied_by(self, tie: str, is_own: bool) -> list[str]:
        """Pages that name one missing page as canonical are not related by that."""
        if not is_own and not tie.startswith(_COPY):
            return [tie] if tie in self._nodes else []
        if (members := self._kin.of(tie)) is None:
            self.tables.give_up()
        return list(members or ())

    def _spread_spelling(self, link: str) -> list[tuple[str, str, int]]:
        url = link.rpartition("\n")[2]
        return [(self.key(url), link, 1)] if self._in_scope(url) else []


def link_key_in(scope: Scope, key: Callable[[str], str]) -> Callable[[str], str]:
    """A link to the site's twin has the key of the same link to the site."""
    return functools.lru_cache(CACHED_URLS)(lambda url: key(scope.at_home(url)))


def _spread_stamp(stamped: tuple[str, int]) -> list[tuple[str, str, int]]:
    key, stamp = stamped
    return [(lot := str(lot_of(key)), key, stamp), (_SUMS, lot, stamp)]


def _slim(record: Record) -> Record:
    return msgspec.structs.replace(record, links=[], nofollow_links=[], link_keys=[], doubt=None)


def shortest(url: str) -> tuple[int, str]:
    return len(url), url
