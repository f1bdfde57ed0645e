"""Decide what to store for a reply, while the store still holds the page's good copy."""

import msgspec

from catalog.content import unpack
from catalog.index.store import Record
from pipelines.doubts.changes import Change, change_of, is_beginning
from pipelines.doubts.failing import FORCE, failing
from sites.audience import is_within
from sites.site import Site

PERMANENT = (301, 308)
WAITING = "Its new reply may be an error, and the crawl that fetched it has not judged that."


def is_good(record: Record) -> bool:
    """Whether it has a page's text to lose. One that a notice outlasted keeps it, unsearched, to compare with."""
    return record.kind == "page" and (record.outcome == "indexed" or bool(record.notice))


def may_be_doubtful(prior: Record, new: Record) -> bool:
    """The part of `doubt` that needs no content. A page that asks for a login is no longer ours to show."""
    if not is_good(prior) or new.failure or new.asks_login or new.kind != "page":
        return False
    if new.outcome == "redirect":
        return new.status not in PERMANENT
    is_other_text = new.body_hash != prior.body_hash and new.content_hash != prior.content_hash
    return is_other_text and bool(new.type) and new.outcome in ("indexed", "noindex", "gone")


def doubt(good: Record, new: Record, site: Site) -> Record | None:
    """What to store in place of `new`, or None if it is believed. Both records have their content."""
    if new.outcome == "redirect":
        return waiting(good, new)
    if not is_within(good.own_audience(), new.own_audience()):  # the good copy would stay open to those it shuts out
        return None
    if good.is_closed and not new.is_closed and is_beginning(unpack(_packed(new)), unpack(_packed(good))):
        return failing(_in_place_of(new, good), f"Its HTML stops in the middle of the page. {FORCE}", site)
    return waiting(good, new) if change_between(good, new) else None


def waiting(good: Record, new: Record) -> Record:
    """It counts as failing, so a crawl that resumes a killed one asks for it again."""
    return msgspec.structs.replace(_in_place_of(new, good), failure=WAITING, doubted=True, doubt=new)


def change_between(good: Record, new: Record) -> Change | None:
    return change_of(good.url, unpack(_packed(good), links=False), unpack(_packed(new)))


def _in_place_of(new: Record, good: Record) -> Record:
    reached = {name: getattr(new, name) for name in ("status", "sweep", "depth", "parent", "checked", "refreshed")}
    return msgspec.structs.replace(good, doubted=False, doubt=None, **reached)


def _packed(record: Record) -> bytes:
    assert isinstance(record.content, bytes)
    return record.content
