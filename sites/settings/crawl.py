"""The keys of a site that say what is fetched, and how fast."""

from typing import Annotated
from urllib.parse import urlsplit
from urllib.request import url2pathname

import regex
from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from sites.settings.base import LocalPath, OneOrMany, Pattern, Settings, WebUrl, check_web_url, resolve_path
from sites.settings.shares import Location, check_share


def is_web(start: str) -> bool:
    return start[:8].lower().startswith(("http://", "https://"))


def _check_start(start: str, info: ValidationInfo) -> str:
    """A web URL as it is, a share in one spelling, and a folder as an absolute path."""
    if location := Location.of(start := start.strip()):
        return check_share(location)
    if start.lower().startswith("file:"):
        return str(resolve_path(url2pathname(urlsplit(start).path), info))
    if "://" in start or not start:
        return check_web_url(start)
    folder = resolve_path(start, info)
    if regex.match(r"([\w-]+(\.[\w-]+)+|localhost)(:\d+)?(/|$)", start) and not folder.exists():
        raise ValueError(f'"{start}" is neither a URL nor a folder; did you mean "https://{start}"?')
    return str(folder)


Start = Annotated[str, AfterValidator(_check_start)]
Extension = Annotated[str, AfterValidator(lambda text: text.strip().lower().lstrip("*."))]


class CrawlSettings(Settings):
    imported: bool = Field(
        False, description="The site's pages come from `siteseek import`. It needs no start, and is never crawled here."
    )
    start: Annotated[list[Start], OneOrMany] = Field(
        [],
        description="URLs, folders or shares. The crawl stays within each URL's scheme, host, port and folder. "
        "A site without one holds pushed records alone.",
    )
    allow: Annotated[list[Pattern], OneOrMany] = Field(
        [], description="Regular expressions. When given, a URL in scope is fetched only if one of them matches it."
    )
    deny: Annotated[list[Pattern], OneOrMany] = Field([], description="Regular expressions for URLs never to fetch.")
    exclude_extensions: Annotated[list[Extension], OneOrMany] = Field(
        [], description="File extensions to skip, besides images, styles, scripts, media and archives."
    )
    base_url: WebUrl | None = Field(None, description="Where the files of a start folder or share are published.")
    exclude_dirs: Annotated[list[str], OneOrMany] = Field(
        [], description='Folders to leave out of a start folder: names or relative paths, with wildcards ("*.bak").'
    )
    sitemaps: bool = Field(True, description="Read the sitemaps that robots.txt names, and /sitemap.xml.")
    max_depth: int | None = Field(None, ge=0, description="The most links to follow from a start URL.")
    max_pages: int = Field(1_000_000, ge=1, description="The crawl ends after this many pages and documents.")
    max_minutes: float | None = Field(None, gt=0, description="The crawl ends after this time.")
    max_megabytes: float = Field(64, gt=0, le=1024, description="The largest reply or file to read, once unpacked.")
    timeout: float = Field(60, gt=0, description="Seconds that one request may take.")
    delay: float | None = Field(
        None, ge=0, description="Seconds between requests to one host. Given, it turns the automatic throttle off."
    )
    concurrency: int = Field(16, ge=1, le=256, description="The most requests in flight at once, on each worker.")
    spread: bool = Field(
        False, description="Share each crawl with the nodes in `scrapyd.workers`. It needs `[valkey]`."
    )
    user_agent: str | None = Field(
        None, pattern=r"^[ -~]+$", description="Replaces the User-Agent header, for instance to add a contact address."
    )
    ca_file: LocalPath | None = Field(None, description="A PEM file with an authority to trust for this site.")
    keep_failed_days: float = Field(7, ge=0, le=3650, description="How long a failing page keeps its last good copy.")
    endless_after: int = Field(
        100, ge=0, description="Pages in a row with nothing new after which a URL space counts as endless; 0 for never."
    )
    fruitless_after: int = Field(
        6,
        ge=0,
        description="Samples that yield nothing, after which a shape of URL is skipped. "
        "0 skips none, and applies no preset by itself.",
    )

    @field_validator("spread")
    @classmethod
    def _spreads_no_folder(cls, spread: bool, info: ValidationInfo) -> bool:
        if spread and not all(map(is_web, info.data.get("start", ()))):
            raise ValueError("a folder is read on one machine, and so is a share; make it a site of its own")
        return spread
