"""Try what the search pages take from elsewhere, for `siteseek check` and the admin's forms."""

import mimetypes
from pathlib import Path

import urllib3

from crawlers.fetching.news_feeds import fetch_feeds
from sites.errors import SiteseekError
from sites.settings.crawl import is_web

LOGO_SECONDS = 10


class OutOfReach(SiteseekError):
    """From this machine. Visitors' browsers may well reach it."""


def try_logo(logo: str) -> str:
    if is_web(logo):
        kind = _type_at(logo)
    else:
        try:
            Path(logo).open("rb").close()
        except OSError as error:
            raise SiteseekError(f"{logo} cannot be read: {error.strerror}.") from None
        kind = mimetypes.guess_type(logo)[0] or ""
    if not kind.startswith("image/") and kind != "application/octet-stream":
        raise SiteseekError(f"{logo} is not an image. Give a PNG, JPEG, SVG, WebP or GIF file.")
    return f"{logo} is an image."


def try_feeds(urls: list[str]) -> str:
    feeds = fetch_feeds(urls).values()
    if problems := [feed.problem for feed in feeds if feed.problem]:
        raise SiteseekError(" ".join(problems))
    return f"It has {sum(len(feed.items) for feed in feeds):,} items."


def try_templates(folder: Path) -> str:
    if not folder.is_dir():
        raise SiteseekError(f"{folder} is not a folder.")
    return f"{folder} is a folder."


def _type_at(url: str) -> str:
    retries = urllib3.Retry(connect=0, read=0, other=0, redirect=5, respect_retry_after_header=False)
    try:
        with urllib3.request("GET", url, timeout=LOGO_SECONDS, retries=retries, preload_content=False) as reply:
            if reply.status != 200:
                raise (SiteseekError if reply.status in (404, 410) else OutOfReach)(f"{url} answers {reply.status}.")
            kind = reply.headers.get("Content-Type", "application/octet-stream")
            if "html" in kind and reply.retries and reply.retries.history:
                raise OutOfReach(f"{url} leads to a web page, which may be a login.")
            return kind
    except urllib3.exceptions.HTTPError:
        raise OutOfReach(f"{url} cannot be fetched from this machine.") from None
