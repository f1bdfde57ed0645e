"""A page as publishing hands it to a generation."""

from typing import Literal

import msgspec

from catalog.content import Block, Content
from catalog.fields.layout import Value
from sites.audience import OPEN, Audience

Kind = Literal["", "listing", "talk page", "old version"]


class Copy(msgspec.Struct, gc=False):
    """A URL that was folded into a page."""

    key: str
    url: str
    reason: str  # completes "It is ...", such as "an exact copy"


class Version(msgspec.Struct, gc=False):
    """A page's place among its translations."""

    work: str  # any name that they all share, and no other page
    tag: str  # of the language for whose readers it is, in small letters: de, pt-br


class Page(msgspec.Struct, kw_only=True):
    key: str  # the identity of its URL, and its id in the store and in a generation
    site: str
    url: str
    title: str  # never empty
    content: Content  # its blocks are those outside the site's template
    template_text: list[str] = []  # lines of the template, on the one page that keeps them findable
    comments: list[Block] = []  # by readers. They count for less than the page's own text
    borrowed: list[str] = []  # titles and excerpts of the pages that it lists. They make it match nothing
    kind: Kind = ""
    standing: float = 1  # what its kind leaves of its score
    listing_names: list[str] = []  # the queries for which a listing is the best answer
    link_texts: list[str] = []  # distinct texts of the links from other pages, the most used first
    inbound: int = 0  # pages that link here, rounded so that one edit does not rewrite every page
    date: str | None = None  # ISO 8601
    size: int = 0  # bytes
    copies: list[Copy] = []
    fields: dict[str, Value] = {}  # the owner's
    currencies: dict[str, str] = {}  # of those that are prices
    unread_fields: list[str] = []  # those whose text gave no value
    version: Version | None = None  # if it has translations
    audience: Audience = OPEN
    narrowed: bool = False  # since it lent link text to other pages
