"""Spare the site the requests that yield nothing. See crawlers.frontier.fruitless."""

import asyncio
import functools
from collections.abc import AsyncIterator, Iterable
from dataclasses import replace
from itertools import chain
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from catalog.index.store import FRUITLESS, Record
from crawlers.frontier.fruitless import FruitlessShapes, Sample
from crawlers.frontier.visits import Finding, Visit, visit_of
from crawlers.middlewares.base import Component
from pipelines.reading.fetched import Refusal
from sites.robots import forbidding
from sites.urls.files import shape_of_file
from sites.urls.presets import denied_by_software
from sites.urls.scope import extension_of
from sites.urls.shapes import family_of, mentions, shapes_of, view_of

FILE_SAMPLES = 3
LESS_PLAIN = 2  # times the samples, for a shape that has more in it than the page's name
FAMILY = 5  # and for one that has nothing of it
MAX_TRAIL = 10
HEARING_SECONDS = 1.0  # in which the other workers of a crew hear a fact

_family_of = functools.lru_cache(1024)(family_of)


class SamplingMiddleware(Component):
    """It sees each request as the frontier gives it out, and each finding before its links are followed."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._shapes = FruitlessShapes(self.crawl.facts, lambda: self.crawl.sweep, self._revive)
        self._listed: set[int] = set()  # the hashes of the URLs in sitemaps
        self._skipping: dict[str, bool] = {}  # the visits on their way to a record, and whether they are still skipped

    async def process_start(self, start: AsyncIterator[Request]) -> AsyncIterator[Request]:
        async for request in start:
            visit = visit_of(request)
            if not visit or "refusal" in request.meta or self._admit(visit):
                yield self._marked(request, visit) if visit else request

    def _admit(self, visit: Visit) -> bool:
        if visit.trail and not visit.trail[-1][1]:
            visit.trail = [*visit.trail[:-1], (visit.trail[-1][0], visit.url)]
        visit.shape = visit.skipped_as = ""
        if not self.site.fruitless_after or visit.hops or not visit.via:
            return True
        if visit.via_type == "sitemap" and not visit.is_like_file:
            return True
        was_page = visit.prior and visit.prior.outcome == "indexed" and not _is_permalink(visit, visit.prior)
        is_listed = hash(visit.url) in self._listed and not visit.is_like_file
        may_skip = not (was_page or visit.tried or visit.revived_from or is_listed)
        if may_skip and visit.software and (rule := denied_by_software(visit.software, visit.url)):
            visit.skipped_as = rule
            return True
        sample = self._sample(visit)
        visit.shape = sample.shape
        return not (may_skip and sample.needed) or self._shapes.admit(visit, sample)

    def _sample(self, visit: Visit) -> Sample:
        """One that needs no witnesses is never skipped, though it can speak for its shape."""
        url, after = visit.url, self.site.fruitless_after
        if visit.is_like_file:
            return Sample(shape_of_file(url), FILE_SAMPLES, visit.key)
        family = _family_of(url)
        if "#" in url or extension_of(url.partition("?")[0]) in self.crawl.scope.documents:
            return Sample(family, 0, visit.parent)
        if visit.via_type == "feed":
            return Sample(family, after * FAMILY, visit.key, ("any",))
        if view := view_of(url, visit.via):
            return Sample(view.shape, after * (1 if view.is_plain else LESS_PLAIN), visit.parent, view.numbers)
        is_sibling = family == _family_of(visit.via)  # as the next page of a pager is
        return Sample(family, 0 if is_sibling else after * FAMILY, visit.parent, ("any",))

    def _marked(self, request: Request, visit: Visit) -> Request:
        if visit.skipped_as:
            self.count("sampling/skipped")
            self._skipping[visit.key] = True
            request.meta["refusal"] = Refusal("excluded", self._cause(visit))
        return request

    def _cause(self, visit: Visit) -> str:
        if not visit.shape:
            return f"{FRUITLESS} it is kept out by {visit.skipped_as}, since the site's pages name that software."
        if visit.is_like_file:
            return f"{FRUITLESS} the URLs like {visit.shape} that were tried are files, and no pages."
        return (
            f"{FRUITLESS} the URLs like {visit.shape} that were tried gave no page and led to none "
            f"(fruitless_after = {self.site.fruitless_after})."
        )

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            if not isinstance(output, Finding) or not output.visit.is_web:
                yield output
                continue
            visit = output.visit
            for request in list(map(self._request, await self._observe(output))):  # all are marked before any pause
                yield request
            if not self._skipping.pop(visit.key, True):
                visit.skipped_as = ""
                yield self._request(visit)
                continue
            if visit.skipped_as:
                _keep_links(visit.prior, output.record)
                visit.prior = None  # the visit is remembered, and that is most of its size
            yield output

    def _request(self, visit: Visit) -> Request:
        return self._marked(self.crawler.spider.request(visit), visit)  # type: ignore[union-attr]

    async def _observe(self, finding: Finding) -> list[Visit]:
        visit, record = finding.visit, finding.kept or finding.record
        if record.type == "sitemap":
            self._listed.update(map(hash, record.links))
            self._shapes.vouch(record.links)
            if self.crawl.member:  # the worker that skips one of them has not read the sitemap
                shapes = await asyncio.to_thread(set, chain.from_iterable(map(shapes_of, record.links)))
                await self._credit((shape, "") for shape in shapes)
        if visit.shape and len(visit.trail) < MAX_TRAIL and all(visit.shape != shape for shape, _ in visit.trail):
            visit.trail = [*visit.trail, (visit.shape, "")]
        is_permalink = _is_permalink(visit, record)
        if record.kind == "page" and record.outcome == "indexed" and not is_permalink:
            own = [visit.shape] if visit.shape else shapes_of(visit.url)
            steps, visit.trail = [*visit.trail, *((shape, "") for shape in own)], []
            await self._credit(steps)
        links = chain(record.links, record.listings) if finding.follow else ()
        return self._shapes.observe(visit, links, is_evidence=is_permalink or self._is_evidence(visit, record))

    async def _credit(self, steps: Iterable[tuple[str, str]]) -> None:
        must_be_heard = sum(self._shapes.credit(shape, link) for shape, link in steps)
        if must_be_heard and self.crawl.member:
            await asyncio.sleep(HEARING_SECONDS)  # or this visit might be the crawl's last

    def _is_evidence(self, visit: Visit, record: Record) -> bool:
        """That one URL is missing, is failing or is another name of some page says nothing of the next."""
        if visit.is_like_file:
            return record.outcome == "excluded"
        if record.outcome == "redirect":
            target = record.target
            is_to_login = "?" in target and mentions(target[target.index("?") :], visit.url)
            is_view = visit.shape != _family_of(visit.url)
            return is_view or is_to_login or target == visit.via or self.crawl.scope.is_foreign(target)
        is_feed = record.kind == "listing" and bool(record.type) and not record.failure
        return is_feed or record.outcome == "noindex" or record.status in (401, 403)

    def _revive(self, visit: Visit) -> None:
        self.count("sampling/revived")
        if visit.key in self._skipping:
            self._skipping[visit.key] = False
        else:
            trail = [step for step in visit.trail if step[1]]
            again = replace(visit, skipped_as="", revived_from=visit.skipped_as, trail=trail, spare=None)
            self.crawl.frontier.offer(again)


def _is_permalink(visit: Visit, record: Record) -> bool:
    """The linking page over again, under a number of its own, as of a post in a thread. Page 1 of a pager is not."""
    if not record.content_hash or record.content_hash != visit.via_hash:
        return False
    view = view_of(visit.url, visit.via)
    return view is not None and any(number not in ("0", "1") for number in view.numbers)


def _keep_links(prior: Record | None, record: Record) -> None:
    """What a skipped URL led to when it was last fetched stays within reach."""
    if prior and not (prior.kind == "page" and forbidding("nofollow", [*prior.robots, *prior.header_robots])):
        record.links, record.listings, record.link_dates = prior.links, prior.listings, prior.link_dates
        record.software = prior.software
