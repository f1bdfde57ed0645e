"""A site as records, with seeded edits of every kind that the site model has to follow."""

import random

import msgspec

from catalog.content import pack
from catalog.engine import indices, reads
from catalog.history.runs import create_run
from catalog.index import stamps
from catalog.index.generations import live_generation
from catalog.index.store import Record, Store, Sweeps
from crawlers.jobs.begin_and_end import carry_out
from pipelines.publishing import publish
from pipelines.publishing.model.keeping.tables import Tables
from sites.site import Site
from sites.urls.identity import Identity
from tests.support.pages import prose, read

BASE = "https://example.org"
SITE = Site(start=[BASE + "/"])
key_of = Identity(SITE).key

_MENU = '<nav><li><a href="/">Front</a><li><a href="/p0">About us</a><li><a href="/p1">Visit the park</a></nav>'
_FOOTER = "<footer><p>Riverside Park is a registered charity.</p></footer>"
_SHARED_TEXTS = ("Opening hours", "Price list", "Map")  # each is near the number of meanings that makes it vague


class EditedSite:
    """`records` is by key. The front page stays, since the template's lines are findable there."""

    def __init__(self, seed, pages=40):
        self._dice, self._pages = random.Random(seed), pages
        self.records, self._sources = {}, {}
        self._page("/", "Front door", f"<p>{prose('front')}</p>")
        for number in range(pages):
            self._article(f"/p{number}")

    def edit(self):
        """Returns the records that it changed."""
        kinds = [self._article] * 3 + [self._gone, self._redirect, self._copy, self._copy, self._near_duplicate]
        kinds += [
            self._version,
            self._listing,
            self._stub,
            self._same_title,
            self._translation,
            self._talk,
            self._sitemap,
        ]
        before = dict(self.records)
        self._dice.choice(kinds)(self._path())
        return [record for key, record in self.records.items() if before.get(key) is not record]

    def remove(self, *paths):
        """Returns the records that say so."""
        for path in paths:
            self._gone(path)
        return [self.records[key_of(BASE + path)] for path in paths]

    def _path(self):
        """Some are not there yet, and some have a second spelling."""
        if self._dice.random() < 0.15:
            return f"/d{self._dice.randrange(3)}/{self._dice.choice(['', 'index.html'])}"
        return f"/p{self._dice.randrange(self._pages + 4) if self._dice.random() < 0.4 else self._dice.randrange(8)}"

    def _other(self):
        """The path, title and body of a page, often one that was just edited."""
        paths = [path for path in self._sources if path != "/"]
        return (path := self._dice.choice(paths[-4:] if self._dice.random() < 0.6 else paths)), *self._sources[path]

    def _words(self, count):
        return prose(self._dice.random(), count).rstrip(".")

    def _article(self, path):
        texts = [self._words(2), self._words(2), self._dice.choice(_SHARED_TEXTS)][: self._dice.randrange(4)]
        links = "".join(f'<p>See <a href="{self._path()}">{text}</a> too.</p>' for text in texts)
        title = self._sources[path][0] if path in self._sources and self._dice.random() < 0.5 else self._words(2)
        self._page(path, title, f"<p>{self._words(30)}.</p>{links}")

    def _gone(self, path):
        self._put(path, outcome="gone")

    def _redirect(self, path):
        self._put(path, outcome="redirect", target=(target := BASE + self._path()), links=[target])

    def _copy(self, path):
        self._page(path, *self._other()[1:])

    def _near_duplicate(self, path):
        _, title, body = self._other()
        self._page(path, title, f"{body}<p>Generated 2025-03-01 10:00:{self._dice.randrange(10, 60)}</p>")

    def _version(self, path):
        other, title, body = self._other()
        self._page(path, f"{title} again", body, head=f'<link rel="canonical" href="{other}">')

    def _listing(self, path):
        entries = {self._other() for _ in range(5)}
        quoted = (
            f'<div><h2><a href="{to}">{title}</a></h2>{body.partition("</p>")[0]}</p></div>'
            for to, title, body in sorted(entries)
        )
        self._page(path, self._words(1), "".join(quoted))

    def _stub(self, path):
        (other, title, _), name = self._other(), self._words(2)
        self._page(path, name, f'<p><a href="{other}">{title}</a></p>')
        self._page(self._path(), self._words(2), f'<p>{self._words(30)}. See <a href="{other}">{name}</a> too.</p>')

    def _same_title(self, path):
        self._page(path, self._other()[1], f"<p>{self._words(30)}.</p>")

    def _translation(self, path):
        other = self._path()
        head = "".join(
            f'<link rel="alternate" hreflang="{tag}" href="{to}">' for tag, to in (("en", path), ("de", other))
        )
        for each in (path, other):
            self._page(each, self._words(2), f"<p>{self._words(30)}.</p>", head=head)

    def _talk(self, path):
        other, title, body = self._other()
        self._page(path, f"Talk:{title}", f'<p>{self._words(30)}. On <a href="{other}">it</a> and more.</p>')
        self._page(other, title, body, menu=_MENU.replace("</nav>", f'<li><a href="{path}">Discussion</a></nav>'))

    def _sitemap(self, _):
        dates = {BASE + self._path(): f"202{self._dice.randrange(5)}-03-04" for _ in range(5)}
        self._put("/sitemap.xml", kind="listing", outcome="excluded", links=list(dates), link_dates=list(dates.items()))

    def _page(self, path, title, body, head="", menu=_MENU):
        markup = f'<html lang="en"><title>{title}</title>{head}{menu}<main><h1>{title}</h1>{body}</main>{_FOOTER}'
        content = read(markup, url=BASE + path)
        self._put(
            path, type="html", content=pack(content), links=list(dict.fromkeys(link.url for link in content.links))
        )
        self._sources[path] = title, body

    def _put(self, path, **fields):
        record = msgspec.structs.replace(Record(key=key_of(BASE + path), url=BASE + path, sweep=1), **fields)
        stamps.stamp(record)
        self.records[record.key] = record
        self._sources.pop(path, None)


def comparable(source):
    """Whether an article has a listing's name is known only from the whole site, and matters only for the order."""
    document = msgspec.json.decode(source) if isinstance(source, bytes) else source
    return {name: value for name, value in document.items() if name not in ("hash", "revision", "listing_names")}


class Publisher:
    """Publishes an EditedSite as the site "main", as its crawls would."""

    def __init__(self, engine, site):
        self.engine, self.site, self.store = engine, site, Store(engine, "main")
        self.store.ensure()
        self.store.save_sweeps(Sweeps(latest=1, finished=1))
        self.crawl(site.records.values())

    def crawl(self, records, state=""):
        self.store.write_all({record.key: record for record in records}.values())
        run = create_run(self.engine, "main", SITE)
        carry_out(self.engine, run, lambda lease: publish.publish(lease, run, SITE))
        assert run.state == state if state else run.succeeded, run.detail
        return run

    def documents(self):
        found = dict(reads.scan(self.engine, indices.site_alias(self.engine, "main")))
        live = live_generation(self.engine, "main")
        assert (live.pages, live.characters) == (len(found), sum(each["characters"] for each in found.values()))
        return {key: comparable(source) for key, source in found.items()}

    @property
    def drift(self):
        with Tables.of(self.engine, live_generation(self.engine, "main")) as kept:
            return kept.drift
