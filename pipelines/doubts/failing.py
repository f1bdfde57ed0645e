"""What stays of a page while it fails."""

from datetime import UTC, datetime, timedelta

import msgspec

from catalog.index.store import Record
from sites.site import Site

FORCE = "If that is intended, crawl with --force."


def failing(prior: Record, cause: str, site: Site) -> Record:
    """The last good copy stays for a time, and its links are followed even after that.

    The time runs from the first failure, or one failure would cost the page on a site that is seldom crawled.
    """
    since = prior.failing_since or datetime.now(UTC)
    if (prior.type or prior.target) and datetime.now(UTC) - since < timedelta(days=site.keep_failed_days):
        return msgspec.structs.replace(prior, failure=cause, failing_since=since)
    return msgspec.structs.replace(lost(prior, cause), failure=cause, failing_since=since)


def lost(prior: Record, cause: str) -> Record:
    """The page's last known links stay, so that the pages behind it answer for themselves."""
    place = ("key", "url", "kind", "status", "sweep", "depth", "parent", "audience", "checked", "succeeded")
    links = ("links", "listings", "logout_links", "link_keys", "robots", "header_robots")
    return Record(
        outcome="error", detail=cause, **{name: getattr(prior, name) for name in (*place, *links, "refreshed")}
    )
