"""Pages written straight into generations, and searches over them."""

import re
from datetime import UTC, datetime

from catalog.content import Block, Content
from catalog.engine import bulk, indices
from catalog.index.documents import index_body, to_document
from catalog.index.door import View
from catalog.index.generations import new_index_name
from catalog.index.page import Page
from catalog.index.withheld import Withheld
from catalog.search import search, suggest
from catalog.search.model import SearchRequest
from sites.site import Site

BASE = "https://example.org/"


def page(name, *blocks, title="Untitled", kind="html", language="", description="", keywords="", **fields):
    """`name` is a path under BASE, or a URL. A block may be plain text."""
    blocks = [Block(block) if isinstance(block, str) else block for block in blocks]
    content = Content(kind, blocks=blocks, language=language, description=description, keywords=keywords)
    return Page(
        key=name[:400], site="", url=name if "://" in name else BASE + name, title=title, content=content, **fields
    )


def publish(engine, site, pages):
    index = new_index_name(engine, site)
    indices.create(engine, index, index_body())
    bulk.send(engine, index, [bulk.put(each.key, to_document(each) | {"site": site}) for each in pages])
    indices.refresh(engine, index)
    return View(index=index, site=site, created=datetime.now(UTC), pages=len(pages), withheld=Withheld())


class Library:
    """Sites by name, each a list of pages. `settings` are keys of every site, `by_site` those of one."""

    def __init__(self, engine, **sites):
        self.engine = engine
        self.generations = {name: publish(engine, name, pages) for name, pages in sites.items()}

    def sites(self, settings=None, by_site=None):
        return {
            name: Site(start=[BASE], **(settings or {}), **(by_site or {}).get(name, {})) for name in self.generations
        }

    def search(self, query, settings=None, by_site=None, ranking=None, **request):
        request = SearchRequest(query=query, **{"size": 50} | request)
        return search(self.engine, self.sites(settings, by_site), self.generations, request, ranking)

    def ranked(self, query, **options):
        """The names of the pages that match as typed, best first."""
        return names(self.search(query, as_typed=True, **options))

    def found(self, query, **options):
        return set(self.ranked(query, **options))

    def marked(self, query, **options):
        return re.findall("<mark>(.*?)</mark>", self.search(query, **options).hits[0].snippet)

    def suggest(self, text, settings=None, **options):
        return suggest(self.engine, self.sites(settings), self.generations, text, **options)


def names(results):
    return [hit.url.removeprefix(BASE) for hit in results.hits]
