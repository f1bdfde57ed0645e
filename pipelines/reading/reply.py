"""Read one reply. This runs in a worker process, and returns packed content with the little that the crawler needs."""

import hashlib
import re
import zlib
from itertools import pairwise

import msgspec

from catalog.content import Content, pack
from pipelines.extractors import extract
from pipelines.extractors.base import Source, Unsupported
from pipelines.reading import not_found
from pipelines.reading.gaps import Gaps, find_gaps
from pipelines.reading.listings import read_listing
from sites.private_keys import HOLDS_A_KEY, holds_private_key
from sites.site import Site
from sites.urls.logout import is_logout_text
from sites.urls.presets import recognise
from sites.urls.routes import shell_of

REDIRECTING_REFRESH_SECONDS = 10
MAX_PHRASES = 2000
MAX_TEXT_BYTES = 24 * 2**20  # one page must fit one request to the engine, or it would fail every publish
SHORT_PAGE = 10_000  # characters

_PASSWORD_FIELD = re.compile(rb"""=\s*["']?(?i:password)["'\s/>]""")
_WORD = re.compile(r"\b[^\W\d]\w*")


class Reading(msgspec.Struct, kw_only=True):
    kind: str = "page"  # or "listing"
    type: str
    packed: bytes = b""
    content_hash: str = ""
    note: str = ""
    links: list[str] = []
    nofollow_links: list[str] = []
    logout_links: list[str] = []
    listings: list[str] = []
    link_dates: list[tuple[str, str]] = []
    stamps: dict[str, str] = {}
    robots: list[str] = []
    redirect: str = ""  # the target of a prompt meta refresh
    has_scripts: bool = False
    gaps: Gaps = Gaps()
    is_closed: bool = False
    asks_login: bool = False
    software: str = ""
    characters: int = 0
    not_found: str = ""  # a headline that says so
    gist: str = ""
    phrases: set[int] = set()


class Task(msgspec.Struct, kw_only=True):
    source: Source
    listing: bool = False  # only a sitemap or a feed will do
    canonical: str = ""  # from the Link header
    alternates: dict[str, str] = {}  # from the same
    phrases: bool = False
    stamps: bool = False
    refuse_keys: bool = False  # a folder holds files that nobody chose to publish


def read(task: Task, site: Site) -> Reading:
    source = task.source
    if listing := read_listing(source, int(site.max_megabytes * 2**20), expected=task.listing):
        dates = [(url, date) for url, date in listing.pages.items() if date]
        reading = Reading(kind="listing", type=listing.type, links=list(listing.pages), listings=listing.listings)
        reading.link_dates, reading.stamps = dates, listing.stamps if task.stamps else {}
        return reading
    if task.listing:
        raise Unsupported("It was named as a sitemap or a feed, and is neither.")
    content = extract(source, site)
    if task.refuse_keys and holds_private_key("\n".join(block.text for block in content.blocks)):
        raise Unsupported(HOLDS_A_KEY)
    content.canonical = content.canonical or task.canonical
    content.alternates = task.alternates | content.alternates
    if len(source.body) > MAX_TEXT_BYTES // 3:
        _cut_text(content)
    packed = pack(content)
    reading = Reading(
        type=content.type,
        packed=packed,
        content_hash=hashlib.sha1(packed, usedforsecurity=False).hexdigest(),
        note=content.note,
        robots=content.robots,
        has_scripts=content.has_scripts,
        characters=sum([len(block.text) for block in content.blocks]),
        phrases=_phrases(content) if task.phrases else set(),
    )
    _sort_links(content, reading)
    if site.login:
        reading.logout_links = _logout_links(content, source.url)
    if content.type == "html":
        reading.not_found, reading.gist = not_found.headline(content), not_found.gist(source.url, content)
        reading.software = recognise(source.body)
        reading.is_closed = b"</html" in source.body[-1000:].lower()
        reading.asks_login = reading.characters < SHORT_PAGE and bool(_PASSWORD_FIELD.search(source.body))
        if content.has_scripts and site.render != "never":
            reading.gaps = find_gaps(source.url, source.body, content)
        if content.refresh not in ("", source.url) and content.refresh_seconds <= REDIRECTING_REFRESH_SECONDS:
            reading.redirect = content.refresh
    return reading


def read_all(tasks: list[Task], site: Site) -> list[Reading]:
    return [read(task, site) for task in tasks]


def _cut_text(content: Content) -> None:
    room = MAX_TEXT_BYTES
    for position, block in enumerate(content.blocks):
        if (room := room - len(text := block.text.encode()) - 1) < 0:
            block.text = text[:room].decode(errors="ignore").rstrip()
            del content.blocks[position + bool(block.text) :]
            content.note = f"Only its first {MAX_TEXT_BYTES >> 20} MB of text are searched."
            return


def _sort_links(content: Content, reading: Reading) -> None:
    followed = dict.fromkeys(link.url for link in content.links if not link.nofollow and link.kind != "feed")
    followed |= dict.fromkeys(filter(None, (content.canonical, content.refresh, *content.alternates.values())))
    reading.links = list(followed)
    reading.nofollow_links = list({link.url: 0 for link in content.links if link.nofollow and link.url not in followed})
    reading.listings = list({link.url: 0 for link in content.links if link.kind == "feed"})


def _logout_links(content: Content, url: str) -> list[str]:
    """A link to the page itself only runs a script."""
    itself = (url, shell_of(url))
    return list({link.url: 0 for link in content.links if link.url not in itself and is_logout_text(link.text)})


def _phrases(content: Content) -> set[int]:
    """Hashes of a short block's pairs of words, and of eight tails of a long one. Numbers do not count."""
    phrases: set[int] = set()
    for block in content.blocks:
        if len(block.text) > 200:
            text = block.text.encode().translate(None, b"0123456789")
            phrases.update(zlib.crc32(text[eighth * len(text) // 8 :]) for eighth in range(8))
        else:
            phrases.update(zlib.crc32(f"{a} {b}".encode()) for a, b in pairwise(["", *_WORD.findall(block.text)]))
    return phrases if len(phrases) <= MAX_PHRASES else set(sorted(phrases)[:MAX_PHRASES])
