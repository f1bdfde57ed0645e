"""Why a URL is in the index, or is not."""

from collections import Counter
from datetime import datetime, timedelta

import msgspec

from catalog.content import unpack
from catalog.engine.client import Engine
from catalog.fields.layout import Value
from catalog.history.runs import recent_runs
from catalog.index.building import Published, find_page
from catalog.index.door import view_of
from catalog.index.store import FRUITLESS, MAX_LISTING_DEPTH, MAX_REDIRECTS, Record, Store, listing_key, robots_key
from pipelines.explain.records import Fate, fate_of
from pipelines.explain.redirects import follow
from pipelines.explain.withholding import hidden_detail, quoting_note, rights_note, withholding
from pipelines.fields.values import values_of
from pipelines.publishing.model.template.sample import link_at_the_end
from pipelines.scoping import scope_of
from sites.config import Config
from sites.folders import folders_of
from sites.robots import RobotsTxt, forbidding
from sites.settings.crawl import is_web
from sites.site import Site
from sites.urls.identity import Identity
from sites.urls.links import absolute
from sites.urls.scope import are_twins, origin_of, twins_of

MAX_SOURCES = 100

_KINDS = {
    "": "",
    "listing": "It is a listing: it ranks below the pages that it lists, and is not found by their text.",
    "talk page": "It is a talk page, and ranks below its article.",
    "old version": "It is in an old version of a manual, and ranks below the newer ones.",
}


class Explanation(msgspec.Struct, kw_only=True):
    url: str
    site: str | None = None
    outcome: str
    detail: str
    linked_from: list[str] = []  # nearest to the start first
    target: str | None = None  # the page that it was folded into, or that its redirects end at
    fetched: datetime | None = None
    status: int | None = None
    title: str | None = None
    kept: list[str] = []  # the text that is searchable
    dropped: list[str] = []  # the text that is part of the site's template
    fields: dict[str, Value] = {}
    unread_fields: dict[str, str] = {}  # why a field's text gave no value


def why(engine: Engine, config: Config, url: str, site: str | None = None) -> Explanation:
    """Ask each site that may hold the URL, or only `site`. A file's path stands for its URL."""
    sites = {site: config.site(site)} if site else config.sites
    fate, url = fate_of(engine, sites, url.strip()), as_url(url.strip(), sites)
    if fate and (fate.outcome != "gone" or not any(may_hold(table, url) for table in sites.values())):
        return _of_a_record(fate)
    answers = [
        _Inquiry(engine, name, table, url).answer() for name, table in sites.items() if site or may_hold(table, url)
    ]
    if not answers and (detail := hidden_detail(engine, None, [url])):
        return Explanation(url=url, outcome="hidden", detail=detail)
    if not answers:
        return Explanation(url=url, outcome="excluded", detail="No site starts on that host or in that folder.")
    return min(
        answers,
        key=lambda each: (each.outcome not in ("indexed", "hidden"), each.outcome == "excluded", not each.fetched),
    )


def _of_a_record(fate: Fate) -> Explanation:
    answer = Explanation(url=fate.url, site=fate.site, outcome=fate.outcome, detail=fate.detail)
    if page := fate.page:
        answer.title, answer.kept, answer.fields = page.title, page.text.split("\n"), page.fields
    return answer


def as_url(text: str, sites: dict[str, Site]) -> str:
    if not is_web(text):
        for folder in (folder for site in sites.values() for folder in folders_of(site)):
            if url := folder.url_of(text):
                return url
    if "://" in text:
        return absolute(text, text) or text
    spellings = [url for scheme in ("https", "http") if (url := absolute("", f"{scheme}://{text}"))] or [text]
    scopes = [scope_of(site) for site in sites.values()]
    return next((url for url in spellings if any(scope.on_host(url) for scope in scopes)), spellings[0])


def may_hold(site: Site, url: str) -> bool:
    scope, origin = scope_of(site), origin_of(url)
    is_near = any(are_twins(root.origin, origin) or origin in twins_of(root.origin) for root in scope.roots)
    return site.imported or bool(scope.folder_of(url)) or is_near


class _Inquiry:
    def __init__(self, engine: Engine, name: str, site: Site, url: str) -> None:
        self._engine, self._name, self._site, self._url = engine, name, site, url
        self._store, self._identity = Store(engine, name), Identity(site)
        self._sweeps = self._store.sweeps()
        self._scope = scope_of(site, self._sweeps.moves)
        self._key = self._identity.key(url)
        self._record = self._store.get(self._key) or self._store.get(listing_key(self._key))
        self._sources = self._store.linking_to(self._key, self._sweeps.finished, MAX_SOURCES)
        self._answer = Explanation(url=url, site=name, outcome="", detail="")

    def answer(self) -> Explanation:
        answer, record = self._answer, self._record
        answer.linked_from = [source.url for source in self._sources if source.key != self._key]
        if record and (record.status or record.failure):
            answer.fetched, answer.status = record.checked, record.status or None
        live = view_of(self._engine, self._name, self._site)
        if withheld := withholding(self._engine, self._site, live, self._url):
            answer.outcome, answer.detail = withheld
            return answer
        page = find_page(self._engine, live, self._key) if live else None
        was_fetched = record and record.sweep >= self._sweeps.finished
        if not (page or was_fetched) and (home := self._scope.at_home(self._url)) != self._url:
            return self._as_twin_of(_Inquiry(self._engine, self._name, self._site, home).answer())
        answer.outcome, answer.detail = self._published(page) if page else self._missing()
        if page and (note := rights_note(self._site, page, self._record)):
            answer.detail += f" {note}"
        return answer

    def _as_twin_of(self, home: Explanation) -> Explanation:
        answer = self._answer
        answer.outcome = "duplicate" if home.outcome == "indexed" else home.outcome
        answer.detail = f"A link to it counts as one to {home.url}. {home.detail}"
        answer.target, answer.linked_from = home.target or home.url, home.linked_from
        return answer

    def _published(self, page: Published) -> tuple[str, str]:
        if copy := next((copy for copy in page.copies if copy.key == self._key), None):
            self._answer.target = page.url
            return "duplicate", f"It is {copy.reason} of {page.url}, which is shown instead."
        self._answer.title, self._answer.fields = page.title, page.fields
        if page.unread_fields and self._record and (packed := self._record.content):
            self._answer.unread_fields = values_of(self._site, page.url, unpack(packed, links=False)).problems
        self._answer.kept = [line for text in (page.text, page.comments) if text for line in text.split("\n")]
        self._answer.dropped = self._dropped(self._answer.kept)
        if page.url != self._url and (rule := self._identity.rule(self._url)):
            self._answer.target = page.url
            return "duplicate", f"It is the same page as {page.url}, by {rule}."
        shown = "" if page.url == self._url else f" Results show it as {page.url}."
        directives = [*self._record.robots, *self._record.header_robots] if self._record else []
        notes = (f"It is in the live index.{shown}", _KINDS[page.kind], self._caveat(), quoting_note(directives))
        return "indexed", " ".join(filter(None, notes))

    def _caveat(self) -> str:
        record = self._record
        if not record or self._site.imported:
            return ""
        if refusal := self._scope.refusal(record.url):
            return f"The next crawl will remove it. {refusal}"
        if record.failing_since and record.outcome == "indexed":
            until = record.failing_since + timedelta(days=self._site.keep_failed_days)
            stay = f"its copy of {record.succeeded:%Y-%m-%d} stays until {until:%Y-%m-%d} (keep_failed_days)"
            return f"The latest fetch failed, so {stay}. {record.failure}"
        if record.outcome != "indexed" or record.sweep < self._sweeps.finished:
            return f"A later crawl, which is not live, did not keep it. {self._missing()[1]}"
        return record.detail

    def _dropped(self, kept: list[str]) -> list[str]:
        """The kept lines are among the page's blocks. A heading may have lost its "[edit]"."""
        if not self._record or not self._record.content:
            return []
        dropped, unseen = [], Counter(kept)
        for block in unpack(self._record.content).blocks:
            bare = block.text.removesuffix(link_at_the_end(block)).rstrip()
            if line := next((line for line in (block.text, bare) if unseen[line]), None):
                unseen[line] -= 1
            else:
                dropped.append(block.text)
        return dropped if not unseen.total() else []  # else the store is ahead of the live index

    def _missing(self) -> tuple[str, str]:
        record = self._record if self._record and self._record.sweep >= self._sweeps.finished else None
        if self._site.imported:
            return "unseen", "It is not in the catalog that was imported."
        if not (record and record.kind == "listing") and (refusal := self._scope.refusal(self._url)):
            return "excluded", refusal
        if (not record or record.outcome == "robots") and (line := self._robots_line()):
            return "robots", line
        if not record:
            by_name = None if self._scope.folder_of(self._url) else self._scope.link_refusal(self._url)
            return ("excluded", by_name) if by_name else self._unvisited()
        if record.outcome == "redirect":
            return self._redirect(record)
        if record.outcome == "indexed":
            latest = next(iter(recent_runs(self._engine, self._name, 1)), None)
            cause = f"The latest run is {latest.state}. {latest.detail}" if latest and not latest.succeeded else ""
            return "unpublished", f"It was fetched, but the live index is from before that. {cause}".strip()
        if record.detail.startswith(FRUITLESS):
            return record.outcome, f"{record.detail} To have it fetched, add it to start, or set fruitless_after = 0."
        return record.outcome, record.detail

    def _robots_line(self) -> str | None:
        stored = None if self._scope.folder_of(self._url) else self._store.get(robots_key(origin_of(self._url)))
        line = RobotsTxt(stored.content).deciding_line(self._url) if stored and stored.content else None
        return f'Line {line[0]} of {stored.url} disallows it: "{line[1]}".' if stored and line else None

    def _redirect(self, record: Record) -> tuple[str, str]:
        chain = follow(record, lambda url: self._store.get(self._identity.key(url)))
        path = " → ".join(chain.urls[1:])
        if chain.loops:
            return "error", f"Its redirects never end: {self._url} → {path}."
        self._answer.target = chain.urls[-1]
        end = self._scope.refusal(chain.urls[-1]) or (chain.end.detail if chain.end else "")
        end = end or ("" if chain.end else self._scope.link_refusal(chain.urls[-1]) or "")
        return "redirect", f"It redirects to {path}" + (f", which is not indexed. {end}" if end else ".")

    def _unvisited(self) -> tuple[str, str]:
        if not self._sweeps.finished:
            return "unseen", "The rules allow it, but no crawl of this site has finished yet."
        if self._scope.folder_of(self._url) and not self._scope.root_of(self._url):
            return "unseen", "The rules allow it, but the latest crawl found no such file in the folder."
        following = [source for source in self._sources if self._follows(source)]
        if self._sources and not following:
            return "excluded", "Every link to it is nofollow, by rel=nofollow or by the robots directives of its page."
        if (depth := self._site.max_depth) is not None and following and following[0].depth >= depth:
            return "excluded", f"It is more than {depth} links from a start URL (max_depth)."
        if following and all(causes := [self._past_limit(source) for source in following]):
            return "excluded", causes[0]
        if self._sweeps.limit:
            return (
                "unseen",
                f"The rules allow it, but the latest crawl ended at {self._sweeps.limit} before finding it.",
            )
        if following:
            return "unseen", "The rules allow it now, and pages link to it. The next crawl will fetch it."
        since = " any more" if self._record else ""
        return (
            "unseen",
            f"The rules allow it, but no crawled page or sitemap links to it{since}. Link it, or add it to start.",
        )

    def _past_limit(self, source: Record) -> str:
        """Why the crawl went no further than a record that leads here, if it stopped there."""
        if source.outcome == "error" and source.target:
            return f"It is more than {MAX_REDIRECTS} redirects from any link, by way of {source.url}. Link it directly."
        if source.kind == "listing" and self._key not in map(self._identity.key, source.links):
            outer: Record | None = source
            for _ in range(MAX_LISTING_DEPTH):
                outer = self._store.get(outer.parent) if outer and outer.parent else None
            if outer and outer.kind == "listing":
                return (
                    f"It is a sitemap within more than {MAX_LISTING_DEPTH} others, by way of {source.url}, "
                    "and is not read. Name it in robots.txt."
                )
        return ""

    def _follows(self, source: Record) -> bool:
        barred = source.kind == "page" and forbidding("nofollow", [*source.robots, *source.header_robots])
        return not barred and any(self._identity.key(url) == self._key for url in (*source.links, *source.listings))
