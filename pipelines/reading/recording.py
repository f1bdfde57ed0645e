"""From a source's reply, and what the store knew before, to a record. No crawl is needed."""

import hashlib
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from http.client import responses

import msgspec

from catalog.index.store import Record
from pipelines.doubts.failing import FORCE, failing, lost
from pipelines.extractors import readers_fingerprint
from pipelines.extractors.base import ExtractionError
from pipelines.reading.fetched import Refusal, Reply, Wanted
from pipelines.reading.outcomes import obey_headline, obey_noindex
from pipelines.reading.reply import Reading, Task
from sites.settings.documents import DocumentSettings
from sites.settings.identity import IdentitySettings
from sites.settings.members import MemberSettings
from sites.settings.render import RenderSettings
from sites.settings.text import TextSettings
from sites.urls.identity import Identity
from sites.urls.scope import Scope

# Raise this when extraction changes what it reads, so that the next crawl reads every page again.
EXTRACTION = 3
MAX_TWIN_LINKS = 50_000


class Recorder:
    """`read` reads one file, as a rule in a worker process. `full` and `force` are the run's."""

    def __init__(
        self, scope: Scope, read: Callable[[Task], Awaitable[Reading]], *, full: bool = False, force: bool = False
    ) -> None:
        self._scope, self._site, self._reader, self._full, self._force = scope, (site := scope.site), read, full, force
        self._for_pages = (
            f"{EXTRACTION} {site.fingerprint(TextSettings, RenderSettings, MemberSettings, IdentitySettings)}"
        )
        if markup_fields := site.markup_fields():
            self._for_pages += f" {_hash(markup_fields.encode())[:16]}"
        self._for_files = (
            f"{EXTRACTION} {site.fingerprint(DocumentSettings, MemberSettings)} {readers_fingerprint(site)}"
        )

    def _fingerprint(self, type: str) -> str:
        return self._for_pages if type == "html" else self._for_files

    def reusable(self, prior: Record | None) -> Record | None:
        """`prior`, if the same bytes would give the same record. A rendered page can change while its bytes do not."""
        if prior is None or self._full or prior.rendered or prior.size > self._site.max_megabytes * 2**20:
            return None
        return prior if prior.fingerprint == self._fingerprint(prior.type) else None

    async def record(self, wanted: Wanted, reply: Reply, sweep: int) -> Record:
        """Ready for the store, or for pipelines.doubts. A crawl renders and probes between these steps."""
        record, reading = await self.draft(wanted, reply, sweep, self.reusable(wanted.prior))
        if wanted.is_web:
            obey_headline(record, reading)
        obey_noindex(record)
        record.link_keys = link_keys(record, Identity(self._site).key)
        return record

    async def draft(
        self, wanted: Wanted, reply: Reply, sweep: int, known: Record | None = None, *, phrases: bool = False
    ) -> tuple[Record, Reading | None]:
        """Without a reading, the page is as `known`, or there is no page."""
        try:
            record, reading = await self._draft(wanted, reply, known, phrases)
        except Refusal as refusal:
            record, reading = self._refused(wanted, refusal), None
        record.key, record.url, record.depth, record.parent = wanted.key, wanted.url, wanted.depth, wanted.parent
        record.sweep, record.checked, record.audience = sweep, datetime.now(UTC), self._site.audience
        record.status, record.failed_urls = reply.status, [url for url in wanted.tried if url != wanted.url]
        record.refreshed = wanted.prior.refreshed if wanted.prior else ""
        if wanted.is_web:
            self._bring_home(record)
        if not record.failure and not reply.resumed:
            record.succeeded, record.failing_since, record.notice = record.checked, None, ""
        return record, reading

    def _bring_home(self, record: Record) -> None:
        """A link to the site's twin is one to the site. A start's redirect is left alone, since it moves the scope."""
        home = self._scope.at_home
        if record.target:
            if not record.depth or home(record.target) == record.url:
                return
            record.target = home(record.target)
        record.twin_links = [url for url in record.links if home(url) != url][:MAX_TWIN_LINKS] or record.twin_links
        record.links, record.listings = list(map(home, record.links)), list(map(home, record.listings))
        record.nofollow_links = list(map(home, record.nofollow_links))
        record.logout_links = list(map(home, record.logout_links))
        record.link_dates = [(home(url), date) for url, date in record.link_dates]

    async def _draft(
        self, wanted: Wanted, reply: Reply, known: Record | None, phrases: bool
    ) -> tuple[Record, Reading | None]:
        if reply.refusal:
            raise reply.refusal
        if reply.status == 304 and known:
            roles = reply.roles or known.roles
            return msgspec.structs.replace(known, failure="", header_robots=reply.robots, roles=roles), None
        if reply.target:
            return _new(wanted, outcome="redirect", target=reply.target, links=[reply.target]), None
        if not (file := reply.file):
            return self._unsuccessful(wanted, reply.status), None
        if (not file.body or file.body.isspace()) and self._has_good_copy(wanted):
            raise Refusal("error", f"It answers {reply.status}, but with an empty body. {FORCE}")

        declared = f"{file.content_type} {file.file_name} {file.refresh} {reply.canonical}{reply.alternates or ''}"
        body_hash = _hash(declared.encode(), file.body)
        if known and known.body_hash == body_hash:
            record, reading = msgspec.structs.replace(known, failure=""), None
        else:
            task = Task(source=file, listing=wanted.is_listing, canonical=reply.canonical, phrases=phrases)
            task.alternates, task.refuse_keys = reply.alternates, not wanted.is_web
            record, reading = await self._read(wanted, task)
        record.etag, record.last_modified, record.header_robots = reply.etag, reply.last_modified, reply.robots
        record.body_hash, record.size, record.roles = body_hash, len(file.body), reply.roles
        if (prior := wanted.prior) and prior.content_hash and prior.content_hash == record.content_hash:
            record.modified = prior.modified  # deploying the same page again does not make it newer
        else:
            record.modified = reply.modified.isoformat() if reply.modified else ""
        return record, reading

    async def _read(self, wanted: Wanted, task: Task) -> tuple[Record, Reading | None]:
        try:
            reading = await self._reader(task)
        except ExtractionError as error:
            if (error.outcome == "unreadable" or task.listing) and self._has_good_copy(wanted):
                raise Refusal("error", f"Its new reply cannot be read. {error} {FORCE}") from None
            return _new(wanted, outcome=error.outcome, detail=str(error), fingerprint=self._fingerprint("")), None
        record = _from_reading(wanted, reading)
        record.fingerprint = self._fingerprint(reading.type)
        if reading.type == "html" and wanted.is_web and not self._scope.root_of(wanted.url):
            if self._has_good_copy(wanted) and wanted.prior and wanted.prior.type != "html" and not reading.asks_login:
                raise Refusal("error", f"It answers with a web page in place of the document. {FORCE}")
            raise Refusal("excluded", "It is outside the site, and a web page rather than a document.")
        return record, reading

    def _unsuccessful(self, wanted: Wanted, status: int) -> Record:
        detail = f"The server answered {status} {responses.get(status, '')}".strip() + "."
        if status in (404, 410):
            return _new(wanted, outcome="gone", detail=detail)
        if status >= 500 or status in (408, 425, 429):
            raise Refusal("error", detail)
        if 300 <= status < 400:
            detail += " It names no web address to go to."
        return lost(wanted.prior or _new(wanted), detail)  # such as 403: the page is no longer ours to show

    def _refused(self, wanted: Wanted, refusal: Refusal) -> Record:
        if refusal.outcome != "error":
            return _new(wanted, outcome=refusal.outcome, detail=refusal.detail)
        return failing(wanted.prior or _new(wanted), refusal.detail, self._site)

    def _has_good_copy(self, wanted: Wanted) -> bool:
        """One that a reply which cannot be the whole page must not replace."""
        prior = wanted.prior
        was_read = prior and prior.type and prior.size and (prior.outcome == "indexed" or prior.kind == "listing")
        return bool(was_read) and wanted.is_web and not self._force


def link_keys(record: Record, key: Callable[[str], str]) -> list[str]:
    return list(set(map(key, (*record.links, *record.nofollow_links, *record.listings))))


def _new(wanted: Wanted, **fields: object) -> Record:
    record = Record(key=wanted.key, url=wanted.url, kind="listing" if wanted.is_listing else "page")
    return msgspec.structs.replace(record, **fields)


def _from_reading(wanted: Wanted, reading: Reading) -> Record:
    record = _new(wanted, content=reading.packed, detail=reading.note)
    for name in ("kind", "type", "content_hash", "robots", "links", "nofollow_links", "listings", "link_dates"):
        setattr(record, name, getattr(reading, name))
    for name in ("logout_links", "is_closed", "asks_login", "software"):
        setattr(record, name, getattr(reading, name))
    if reading.kind == "listing":
        record.outcome, record.detail = "excluded", f"It is a {reading.type}, which lists pages and is none itself."
    elif reading.redirect:
        record.outcome, record.target = "redirect", reading.redirect
    return record


def _hash(*parts: bytes) -> str:
    digest = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        digest.update(part)
    return digest.hexdigest()
