"""The site model as one value, and a page as a function of its record and that model."""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from catalog.content import unpack
from catalog.index.page import Copy, Page, Version
from catalog.index.store import Record
from pipelines.publishing.model.template import Template
from pipelines.publishing.titles import title_of
from sites.urls.address import without_session


class Facts(msgspec.Struct, omit_defaults=True, gc=False):
    """What the rest of the site says of one page."""

    url: str  # the shortest spelling by which it is linked
    shown_url: str = ""  # if its canonical spelling is another
    folded_into: str = ""  # the key of the page that it is a copy of
    copies: list[Copy] = []
    lines_of_copies: list[str] = []  # lines of the template that were findable on those copies
    link_texts: list[str] = []
    inbound: int = 0
    listed_date: str = ""  # by a sitemap or a feed
    version: Version | None = None  # if it has translations


@dataclass(frozen=True)
class SiteModel:
    site: str
    template: Template
    pages: Mapping[str, Facts]  # by key. It is on disk or in the engine, not in memory


def page_of(key: str, record: Record, model: SiteModel) -> Page | None:
    """None if it is a copy of another page. The model need not have seen it.

    `key` is the identity of the record's URL under today's rules, which may be newer than the record.
    """
    facts = model.pages.get(key) or Facts(record.url, without_session(record.url))
    if facts.folded_into:
        return None
    assert isinstance(record.content, bytes)
    content = unpack(record.content, links=False)
    split = model.template.split(key, facts.url, content)
    content.blocks, content.robots = split.kept, [*content.robots, *record.header_robots]
    lines = sorted({*split.template_text, *facts.lines_of_copies}) if facts.lines_of_copies else split.template_text
    return Page(
        key=key,
        site=model.site,
        url=facts.shown_url or facts.url,
        title=title_of(facts.url, content, facts.link_texts),
        content=content,
        template_text=lines,
        link_texts=facts.link_texts,
        inbound=facts.inbound,
        date=content.date or facts.listed_date or record.modified or None,
        size=record.size,
        copies=facts.copies,
        version=facts.version,
    )
