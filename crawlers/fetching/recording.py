"""From a response, and what the store knew before, to a record."""

import hashlib
from datetime import UTC, datetime
from http.client import responses

import msgspec
from scrapy.http import Response

from catalog.index.store import Record
from crawlers.crawl import Crawl
from crawlers.fetching import headers
from crawlers.frontier.visits import Finding, Refusal, Visit, refusal_of
from pipelines.doubts.failing import FORCE, failing, lost
from pipelines.extractors import readers_fingerprint
from pipelines.extractors.base import ExtractionError
from pipelines.reading.reply import Reading, Task
from sites.settings.documents import DocumentSettings
from sites.settings.identity import IdentitySettings
from sites.settings.members import MemberSettings
from sites.settings.render import RenderSettings
from sites.settings.text import TextSettings

# Raise this when extraction changes what it reads, so that the next crawl reads every page again.
EXTRACTION = 2


class Recorder:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl, site = crawl, crawl.site
        self._for_pages = (
            f"{EXTRACTION} {site.fingerprint(TextSettings, RenderSettings, MemberSettings, IdentitySettings)}"
        )
        self._for_files = (
            f"{EXTRACTION} {site.fingerprint(DocumentSettings, MemberSettings)} {readers_fingerprint(site)}"
        )

    def _fingerprint(self, type: str) -> str:
        return self._for_pages if type == "html" else self._for_files

    def is_reusable(self, prior: Record | None) -> bool:
        """Whether the same bytes would give the same record. A rendered page can change while its bytes do not."""
        if prior is None or self._crawl.run.full or prior.rendered:
            return False
        return prior.fingerprint == self._fingerprint(prior.type) and prior.size <= self._crawl.max_bytes

    async def find(self, visit: Visit, response: Response) -> Finding:
        try:
            finding = await self._find(visit, response)
        except Refusal as refusal:
            finding = Finding(visit, self._refused(visit, refusal))
        record = finding.record
        record.key, record.url, record.depth, record.parent = visit.key, visit.url, visit.depth, visit.parent
        record.sweep, record.checked, record.audience = self._crawl.sweep, datetime.now(UTC), self._crawl.site.audience
        record.status, record.failed_urls = response.status, [url for url in visit.tried if url != visit.url]
        if not record.failure and "resumed" not in response.flags:
            record.succeeded, record.failing_since, record.notice = record.checked, None, ""
        return finding

    async def _find(self, visit: Visit, response: Response) -> Finding:
        status, prior = response.status, visit.prior if response.meta.get("reusable") else None
        if refusal := refusal_of(response):
            raise refusal
        if status == 304 and prior:
            return Finding(visit, self._unchanged(prior, response))
        if 300 <= status < 400 and (target := headers.redirect_target(response)):
            return Finding(visit, _new(visit, outcome="redirect", target=target, links=[target]))
        if status not in (200, 203):
            return Finding(visit, self._unsuccessful(visit, status))
        if (not response.body or response.body.isspace()) and self._has_good_copy(visit):
            raise Refusal("error", f"It answers {status}, but with an empty body. {FORCE}")

        source = headers.source_of(response)
        task = Task(source=source, listing=visit.is_listing, canonical=headers.canonical(response))
        task.refuse_keys = bool(visit.file)
        declared = f"{source.content_type} {source.file_name} {source.refresh} {task.canonical}"
        body_hash = _hash(declared.encode(), response.body)
        if prior and prior.body_hash == body_hash:
            finding = Finding(visit, self._unchanged(prior, response))
        else:
            task.phrases = self._crawl.endless.watches(visit)
            finding = await self._read(visit, task)
        self._note_validators(finding.record, visit.prior, response, body_hash)
        return finding

    async def _read(self, visit: Visit, task: Task) -> Finding:
        try:
            reading = await self._crawl.read(task)
        except ExtractionError as error:
            if (error.outcome == "unreadable" or task.listing) and self._has_good_copy(visit):
                raise Refusal("error", f"Its new reply cannot be read. {error} {FORCE}") from None
            fingerprint = self._fingerprint("")
            return Finding(visit, _new(visit, outcome=error.outcome, detail=str(error), fingerprint=fingerprint))
        record = _from_reading(visit, reading)
        record.fingerprint = self._fingerprint(reading.type)
        if reading.type == "html" and not visit.file and not self._crawl.scope.root_of(visit.url):
            if self._has_good_copy(visit) and visit.prior and visit.prior.type != "html" and not reading.asks_login:
                raise Refusal("error", f"It answers with a web page in place of the document. {FORCE}")
            raise Refusal("excluded", "It is outside the site, and a web page rather than a document.")
        return Finding(visit, record, reading)

    @staticmethod
    def _unchanged(prior: Record, response: Response) -> Record:
        return msgspec.structs.replace(prior, failure="", header_robots=headers.all_values(response, "X-Robots-Tag"))

    @staticmethod
    def _note_validators(record: Record, prior: Record | None, response: Response, body_hash: str) -> None:
        modified = headers.last_modified(response)
        record.etag = headers.validator(response, "ETag")
        record.last_modified = headers.validator(response, "Last-Modified") if modified else ""
        record.header_robots = headers.all_values(response, "X-Robots-Tag")
        record.body_hash, record.size = body_hash, len(response.body)
        if prior and prior.content_hash and prior.content_hash == record.content_hash:
            record.modified = prior.modified  # deploying the same page again does not make it newer
        else:
            record.modified = modified.isoformat() if modified else ""

    def _unsuccessful(self, visit: Visit, status: int) -> Record:
        detail = f"The server answered {status} {responses.get(status, '')}".strip() + "."
        if status in (404, 410):
            return _new(visit, outcome="gone", detail=detail)
        if status >= 500 or status in (408, 425, 429):
            raise Refusal("error", detail)
        if 300 <= status < 400:
            detail += " It names no web address to go to."
        return lost(visit.prior or _new(visit), detail)  # such as 403: the page is no longer ours to show

    def _refused(self, visit: Visit, refusal: Refusal) -> Record:
        if refusal.outcome != "error":
            return _new(visit, outcome=refusal.outcome, detail=refusal.detail)
        return failing(visit.prior or _new(visit), refusal.detail, self._crawl.site)

    def _has_good_copy(self, visit: Visit) -> bool:
        """One that a reply which cannot be the whole page must not replace."""
        prior = visit.prior
        was_read = prior and prior.type and prior.size and (prior.outcome == "indexed" or prior.kind == "listing")
        return bool(was_read) and not visit.file and not self._crawl.run.force


def _new(visit: Visit, **fields: object) -> Record:
    record = Record(key=visit.key, url=visit.url, kind="listing" if visit.is_listing else "page")
    return msgspec.structs.replace(record, **fields)


def _from_reading(visit: Visit, reading: Reading) -> Record:
    record = _new(visit, content=reading.packed, detail=reading.note)
    for name in ("kind", "type", "content_hash", "robots", "links", "nofollow_links", "listings", "link_dates"):
        setattr(record, name, getattr(reading, name))
    record.logout_links, record.is_closed, record.asks_login = (
        reading.logout_links,
        reading.is_closed,
        reading.asks_login,
    )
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
