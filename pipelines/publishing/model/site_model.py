"""The site model as one value, and a page as a function of its record and that model."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from catalog.content import Content, unpack
from catalog.index.page import Copy, Kind, Page, Version
from catalog.index.store import Record
from pipelines.fields.values import values_of
from pipelines.publishing.model.circles import Circles
from pipelines.publishing.model.keeping.tables import Table
from pipelines.publishing.model.kinds.parting import part, standing_of, without
from pipelines.publishing.model.kinds.versions import Versions
from pipelines.publishing.model.template import Template, line_hash
from pipelines.publishing.titles import Distinction, title_of
from sites.audience import OPEN, Audience, both
from sites.settings.fields import FieldSettings
from sites.urls.address import without_session


class Facts(msgspec.Struct, omit_defaults=True, gc=False):
    """What the rest of the site says of one page."""

    url: str  # the shortest spelling by which it is linked
    shown_url: str = ""  # if its canonical spelling is another
    audience: Audience = OPEN  # as which it has lent link text
    folded_into: str = ""  # the key of the page that it is a copy of
    copies: list[Copy] = []
    lines_of_copies: list[str] = []  # lines of the template that were findable on those copies
    link_texts: list[str] = []
    inbound: int = 0
    listed_date: str = ""  # by a sitemap or a feed
    version: Version | None = None  # if it has translations
    kind: Kind = ""
    borrowed: list[int] = []  # the hashes of the lines that it has from the pages that it links to
    restricted: list[int] = []  # and of those that it has from pages which its visitors may not see
    listing_names: list[str] = []
    distinction: Distinction | None = None  # if other pages have its title


@dataclass(frozen=True)
class SiteModel:
    site: str
    circles: Circles
    templates: list[Template]  # by circle
    pages: Table[Facts]  # by key. It is on disk or in the engine, not in memory
    versions: list[Versions]  # by circle
    stock_titles: frozenset[int]  # the hashes of the titles that whole sections have
    settings: FieldSettings
    ruled: Callable[[str], Audience]  # what `access` asks for a URL


def page_of(key: str, record: Record, model: SiteModel) -> Page | None:
    """None if it is a copy of another page. The model need not have seen it.

    `key` is the identity of the record's URL under today's rules, which may be newer than the record.
    """
    facts = model.pages.get(key) or Facts(record.url, without_session(record.url))
    if facts.folded_into:
        return None
    assert isinstance(record.content, bytes)
    content = unpack(record.content, links=False)
    url = facts.shown_url or facts.url
    audience = functools.reduce(both, map(model.ruled, {record.url, url}), record.own_audience(content))
    split = model.templates[circle := model.circles.of(facts.audience)].split(key, facts.url, content)
    parts, age = part(content, split, facts.borrowed), model.versions[circle].age(facts.url)
    values = values_of(model.settings, url, content)
    lines = sorted({*split.template_text, *facts.lines_of_copies}) if facts.lines_of_copies else split.template_text
    if unwanted := set(facts.restricted):
        parts, lines = without(parts, unwanted), [line for line in lines if line_hash(line) not in unwanted]
    content.blocks, content.robots = parts.own, [*content.robots, *record.header_robots]
    return Page(
        key=key,
        site=model.site,
        url=url,
        title=title_of(facts.url, content, facts.link_texts, facts.distinction or _distinction(content, model)),
        content=content,
        template_text=lines,
        comments=parts.comments,
        borrowed=parts.borrowed,
        kind=facts.kind or ("old version" if age else ""),
        standing=standing_of(facts.kind, age),
        listing_names=[] if age else facts.listing_names,
        link_texts=facts.link_texts,
        inbound=facts.inbound,
        date=content.date or facts.listed_date or record.modified or None,
        size=record.size,
        copies=facts.copies,
        version=facts.version,
        fields=values.found,
        currencies=values.currencies,
        unread_fields=list(values.problems),
        audience=audience,
        narrowed=audience != facts.audience,
    )


def _distinction(content: Content, model: SiteModel) -> Distinction | None:
    """For a page that is newer than the model."""
    return Distinction(0) if line_hash(content.title.strip()) in model.stock_titles else None
