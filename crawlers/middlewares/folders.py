"""Answer the visits of a start folder from the disk. A file's size and time are its validator."""

import asyncio
import stat
from email.utils import formatdate
from pathlib import Path

from scrapy import Request
from scrapy.http import Response

from crawlers.fetching.download import too_large
from crawlers.frontier.visits import Refusal, visit_of
from crawlers.middlewares.base import Component


class FolderMiddleware(Component):
    async def process_request(self, request: Request) -> Response | None:
        visit = visit_of(request)
        if not visit or not visit.file:
            return None
        try:
            return await self.crawl.unless_stopped(asyncio.to_thread(self._read, request, visit.file))
        except FileNotFoundError:
            raise Refusal("gone", "The file does not exist.") from None
        except OSError as error:
            raise Refusal("error", f"The file cannot be read: {error.strerror}.") from None

    def _read(self, request: Request, file: Path) -> Response:
        if not any(folder.holds(file) for folder in self.crawl.scope.folders):
            raise Refusal("excluded", "It is a symbolic link that leads out of the folder.")
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Refusal("excluded", "It is not a regular file.")
        if status.st_size > self.crawl.max_bytes:
            raise too_large(self.site.max_megabytes)
        tag = f'"{status.st_size}-{status.st_mtime_ns}"'
        if request.headers.get("If-None-Match") == tag.encode():
            return Response(request.url, 304, request=request)
        headers = {"ETag": tag, "Last-Modified": formatdate(status.st_mtime, usegmt=True)}
        return Response(request.url, 200, headers, file.read_bytes(), request=request)
