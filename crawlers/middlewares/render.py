"""Read a page again after its scripts have run, if it needs them."""

import asyncio
import html
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from catalog.content import unpack
from crawlers.browser.browser import Browser, NoBrowser
from crawlers.browser.need import FEW_CHARACTERS, IdleScripts, additions, is_shell, kinds_of, may_need_browser
from crawlers.frontier.visits import Finding, Visit, header
from crawlers.middlewares.base import FindingMiddleware
from crawlers.middlewares.cookies import CookiesMiddleware
from crawlers.middlewares.login import LoginMiddleware
from crawlers.middlewares.logout import LogoutMiddleware
from crawlers.sources.web import reply_of
from pipelines.reading.fetched import Refusal
from pipelines.reading.reply import Reading
from sites.errors import SiteseekError
from sites.urls.routes import route_of, shell_of

if TYPE_CHECKING:
    from crawlers.browser.rendering import Rendering

IN_TURN = 8  # pages wait here, so that they profit from what those before them showed
INCOMPLETE = "It was read without all that its scripts would add."


class RenderMiddleware(FindingMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._browser, self._idle, self._turns = Browser(crawler), IdleScripts(), asyncio.Semaphore(IN_TURN)

    async def process(self, finding: Finding, response: Response) -> Finding:
        visit, reading = finding.visit, finding.reading
        if not reading or finding.record.outcome != "indexed":
            return finding
        if not self._may_render(visit, reading, response):
            return await self._as_served(finding, response)
        try:
            better = await self.crawl.unless_stopped(self._in_turn(finding, reading, response))
        except Refusal as refusal:
            better = await self._after_failure(finding, response, refusal)
        except SiteseekError as error:
            self.crawl.fail(error)
            better = await self._after_failure(finding, response, Refusal("error", str(error)))
        if better is not finding:
            self.crawl.endless.observe(visit, better.record, better.reading)
        return better

    def _may_render(self, visit: Visit, reading: Reading, response: Response) -> bool:
        if self.site.render == "never" or reading.type != "html":
            return False
        if route_of(visit.url):
            return reading.has_scripts
        return self.site.render == "always" or may_need_browser(reading, response.body)

    async def _as_served(self, finding: Finding, response: Response) -> Finding:
        """A route that no script acts on leads to the page itself."""
        if not route_of(url := finding.visit.url):
            return finding
        return await self._redirect(finding.visit, response, shell_of(url))

    async def _in_turn(self, finding: Finding, reading: Reading, response: Response) -> Finding:
        visit, route = finding.visit, route_of(finding.visit.url)
        is_needed = is_shell(reading, response.body) or (self.site.render == "always" and not route)
        was_rendered = bool(visit.prior and visit.prior.rendered)
        kinds = kinds_of(visit.url, reading, response.body)
        async with self._turns:
            if any(map(self._idle.are_idle, kinds)) and not was_rendered and (route or not is_needed):
                return await self._as_served(finding, response)
            rendering = await self._render(finding, response)
        rendered = await self._find(visit, reading, response, rendering)
        added = additions(reading, rendered.reading, rendering.data) if rendered.reading else {}
        gained = not rendered.reading or len(added) > len(rendering.data)
        # A third party that fails, as analytics do on an intranet, matters only if the page is left without its text.
        failure = rendering.own_failure or (rendering.other_failure if was_rendered and not gained else "")
        if failure:
            return await self._after_failure(rendered, response, Refusal("error", failure))
        if rendered.reading:
            for kind in kinds:
                self._idle.observe(kind, added, 0 if route else reading.gaps.own_characters)
        return rendered if gained or added or is_needed else await self._as_served(finding, response)

    async def _render(self, finding: Finding, response: Response) -> "Rendering":
        if not self.site.login:
            return await self._browser.render(response)
        self.downloader_middleware(LogoutMiddleware).learn(finding)
        session = self.downloader_middleware(LoginMiddleware).session
        credentials = self.downloader_middleware(CookiesMiddleware).credentials
        rendering = await self._browser.render(response)
        if rendering.moved_to and session.gate.is_entrance(rendering.moved_to):
            try:
                if await session.renew_if_expired(credentials):
                    return await self._browser.render(response)
            except DownloadFailedError as error:
                raise Refusal("error", f"The login could not be checked. {error}") from None
        return rendering

    async def _find(self, visit: Visit, served: Reading, response: Response, rendering: "Rendering") -> Finding:
        """A script that sends the visitor on from a page with little to read is a redirect. Otherwise it is a link."""
        headers, markup = response.headers.copy(), rendering.markup
        headers["Content-Type"] = "text/html; charset=utf-8"
        headers.pop("Last-Modified", None)  # of the shell, not of what fills it
        for roles in unpack(served.packed, links=False).roles:  # a script may rewrite the whole head
            markup += f'<meta name="siteseek-roles" content="{html.escape(",".join(roles))}">'.encode()
        if rendering.moved_to:
            markup += f'<a href="{html.escape(rendering.moved_to)}"></a>'.encode()
        finding = await self._record(visit, response.replace(headers=headers, body=markup))
        if rendering.moved_to and rendering.characters < FEW_CHARACTERS and await self._would_leave(rendering):
            finding = await self._redirect(visit, response, rendering.moved_to)
        finding.record.rendered = True
        return finding

    async def _redirect(self, visit: Visit, response: Response, target: str) -> Finding:
        finding = await self._record(visit, response.replace(status=302, headers={"Location": target}))
        finding.record.status = response.status
        return finding

    async def _would_leave(self, rendering: "Rendering") -> bool:
        """A visitor stays where it is when the target is a download, or has no content."""
        if self.crawl.scope.link_refusal(rendering.moved_to):
            return not rendering.characters
        reply = await self.fetch(rendering.moved_to, keep_bytes=1, dont_retry=True)
        if reply.status == 200:
            return "html" in header(reply, "Content-Type") and "attachment" not in header(reply, "Content-Disposition")
        return reply.status not in (0, 204, 205)

    async def _record(self, visit: Visit, response: Response, refusal: Refusal | None = None) -> Finding:
        assert response.request
        request = response.request.replace(meta={"visit": visit, "refusal": refusal})
        return await self.crawl.find(visit, reply_of(response.replace(request=request)))

    async def _after_failure(self, so_far: Finding, response: Response, refusal: Refusal) -> Finding:
        """The last whole copy stays for its time. Failing that, what could be read does, until the next crawl."""
        prior = so_far.visit.prior
        if prior and isinstance(refusal, NoBrowser):
            prior.failing_since = None  # its time does not run while there is no browser to try it with
        if refusal.outcome != "error" or (prior and prior.rendered and not prior.detail.startswith(INCOMPLETE)):
            kept = await self._record(so_far.visit, response, refusal)
            if kept.record.outcome != "error":
                return kept
        if route_of(so_far.visit.url) and not so_far.record.rendered:  # nothing of this view was read
            return await self._record(so_far.visit, response, refusal)
        so_far.record.fingerprint, so_far.record.detail = "", f"{INCOMPLETE} {refusal.detail}"
        if so_far.reading:
            so_far.reading.gist = ""  # every address of an application has the same shell, yet is not missing
        return so_far
