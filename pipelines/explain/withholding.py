"""Why a page is not shown, or not quoted, though the index may hold it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from catalog.engine.client import Engine
from catalog.index import hidden
from catalog.index.building import Published
from catalog.index.door import View
from catalog.index.store import Record
from catalog.index.withheld import locate
from sites import robots
from sites.audience import OPEN, both, described, is_within
from sites.settings.identity import IdentitySettings
from sites.site import Site
from sites.urls.access import Access
from sites.urls.identity import Identity
from sites.urls.scope import Scope


def withholding(engine: Engine, site: Site, live: View | None, url: str) -> tuple[str, str] | None:
    """The outcome and its detail, if the door keeps this URL's page out."""
    if detail := hidden_detail(engine, site, [url]):
        return "hidden", detail
    if not live or not (page := next(iter(locate(engine, live, [Identity(site).key(url)], [])), None)):
        return None
    match live.withheld.reasons.get(page.key):
        case "hidden":
            return "hidden", hidden_detail(engine, site, [url, page.url, *(copy.url for copy in page.copies)], page.key)
        case "denied":
            shown = "" if page.url == url else f"Its page is {page.url}. "
            return "excluded", f"{shown}{Scope(site).denial(page.url) or 'It is denied.'} It is out of search already."
        case "borrower":
            step = f"`siteseek reindex {live.site}`, or the next crawl, brings it back without that."
            return "unpublished", f"It is left out for now, since it has link text from a hidden page. {step}"
    if page.unavailable_after and page.unavailable_after.timestamp() * 1000 <= live.withheld.expired:
        return (
            "noindex",
            f"Its robots directives say unavailable_after {_moment(page.unavailable_after)}, which has passed.",
        )
    return None


def hidden_detail(engine: Engine, site: Site | None, urls: Sequence[str], key: str = "") -> str:
    """Empty unless one of a page's URLs, or its key, is hidden. The first URL is the one that was asked about."""
    keys = {key, *map(Identity(site or IdentitySettings()).key, filter(hidden.names_a_page, urls))}
    for entry in hidden.read(engine).entries:
        if entry.url in urls or not keys.isdisjoint(entry.keys_under(site)):
            same = "" if entry.url == urls[0] else f", as the same page as {entry.url}"
            return f"It was hidden on {_moment(entry.since)}{same}. `siteseek unhide` allows it again."
    return ""


def rights_note(site: Site, page: Published, record: Record | None) -> str:
    """For whom a live page is, unless that is all who may see its site, and what says so."""
    access = Access(site.access, site.default_documents)
    own, ruled = record.own_audience() if record else OPEN, access.audience(page.url)
    if not (audience := both(page.audience, ruled)):
        return ""
    causes = [f'the access rule "{part}"' for part in sorted(access.matching(page.url))] + ["its own roles"] * bool(own)
    if not is_within(both(own, ruled), audience):
        causes.append("the rights that it was published with" + ", which `siteseek reindex` renews" * bool(record))
    return f"It is shown only to {described(audience)}, by {' and '.join(causes)}."


def quoting_note(directives: Sequence[str]) -> str:
    """What the robots directives of an indexed page take away from its results."""
    notes = []
    if (most := robots.max_snippet(directives)) is not None:
        notes.append(f"Results quote {f'up to {most:,} characters' if most else 'none'} of its text, as it asks.")
    if last := robots.unavailable_after(directives):
        notes.append(f"It leaves the results on {_moment(last)} (unavailable_after).")
    return " ".join(notes)


def _moment(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
