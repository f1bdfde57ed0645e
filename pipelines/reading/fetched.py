"""What is asked of a source, and what it gives. All that follows is the same for every source."""

from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime

from catalog.index.store import Record
from pipelines.extractors.base import Source


@dataclass(slots=True, eq=False)
class Wanted:
    url: str
    key: str
    depth: int = 0
    parent: str = ""  # a key
    _: KW_ONLY
    listed_by: str = ""  # the name of a source that lists all that it has. Empty on the web, where links lead on
    is_listing: bool = False  # named as a sitemap or a feed
    prior: Record | None = None  # from the store
    tried: list[str] = field(default_factory=list)  # spellings that led to no page in this crawl

    @property
    def is_web(self) -> bool:
        return not self.listed_by


@dataclass(slots=True)
class Reply:
    status: int  # as in HTTP, whatever the source: 200 has a file, and 304 says that the known copy stands
    file: Source | None = None
    etag: str = ""  # or any other validator
    last_modified: str = ""  # as it is sent back
    modified: datetime | None = None
    target: str = ""  # of a redirect
    canonical: str = ""
    alternates: dict[str, str] = field(default_factory=dict)  # by hreflang
    robots: list[str] = field(default_factory=list)  # X-Robots-Tag
    roles: list[str] = field(default_factory=list)  # Siteseek-Roles
    refusal: "Refusal | None" = None
    resumed: bool = False  # nothing was asked, since a killed crawl had just done so


class Refusal(Exception):
    """Why a request got no reply that can be used. The outcome "error" keeps the page's last good copy."""

    def __init__(self, outcome: str, detail: str) -> None:
        super().__init__(detail)
        self.outcome, self.detail = outcome, detail


def too_large(megabytes: float) -> Refusal:
    return Refusal("too_large", f"It is larger than {megabytes:g} MB. Raise max_megabytes to read it.")
