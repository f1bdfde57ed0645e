"""What travels through a crawl: a visit goes out with a request, and a finding comes back."""

from dataclasses import dataclass, field

from scrapy import Request
from scrapy.http import Response

from catalog.index.store import Record
from pipelines.reading.fetched import Refusal, Wanted
from pipelines.reading.reply import Reading

CUT_OFF = "The crawl ended before it was fetched."


@dataclass(slots=True, eq=False)
class Visit(Wanted):
    via: str = ""  # the URL of the parent
    via_barren: bool = False
    is_start: bool = False  # or the target of a start's redirect
    validator: str = ""  # from the source's list
    hops: int = 0  # redirects that led here
    cookies: int = 0  # those of them that set a cookie
    spare: "Visit | None" = None  # another spelling, for if this one leads to no page
    twin: str = ""  # the URL as it was linked, on the site's twin, for if the site itself lacks it
    is_named: bool = False  # robots.txt names it, or a sitemap that leads here, so it may be on another host
    is_like_file: bool = False  # named like an image or a script, and wanted only if a page is served
    via_type: str = ""  # the parent's, such as "html" or "sitemap"
    via_hash: str = ""  # of the parent's content
    software: str = ""  # that the parent was made with, as presets name it

    # See crawlers.frontier.fruitless
    shape: str = ""
    trail: list[tuple[str, str]] = field(default_factory=list)  # each shape since the last page, and the link out of it
    skipped_as: str = ""  # the shape, or the rule of a preset
    revived_from: str = ""  # what it was skipped as, earlier in this crawl


@dataclass(slots=True)
class Finding:
    """The item. Without a `reading`, the page is unchanged or there is no page."""

    visit: Visit
    record: Record
    reading: Reading | None = None
    follow: bool = True
    kept: Record | None = None  # the page's good copy, which is stored instead, since the reply is not believed yet

    def __repr__(self) -> str:
        return f"<{self.record.outcome} {self.record.url}>"


def visit_of(request: Request) -> Visit | None:
    """None for a request that a middleware made for itself."""
    return request.meta.get("visit")


def refusal_of(response: Response) -> Refusal | None:
    """A refusal reaches the spider as a response with the status 0."""
    return response.meta.get("refusal")


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("utf-8", "replace").strip()
