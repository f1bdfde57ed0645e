"""A large site's link texts, gathered on another core while this one tells the kinds of page.

That process has tables of its own, which are saved with the others. A few changes then carry on from them.
"""

import itertools
import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from catalog.content import unpack
from pipelines.publishing.inventory import Inventory, link_key_in
from pipelines.publishing.model.keeping.apart import Apart
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.link_text import Inbound, LinkTexts
from pipelines.publishing.model.template import Layout, Template
from sites.audience import Audience
from sites.urls.identity import Identity
from sites.urls.scope import Scope

MIN_PAGES = 1000  # fewer are done before a process has started
_AT_ONCE = 200


class Linking(NamedTuple):
    keys: list[str]  # all that lead to the page, its own first
    url: str
    audience: Audience
    circle: int
    content: bytes  # packed, or empty if it lends no link text


class LinkTextsApart:
    def __init__(self, inventory: Inventory) -> None:
        self._scope, self._process = inventory.scope, Apart(_gather)
        inventory.tables.callback(self._process.close)
        inventory.tables.adopted = iter(self._process.take, ())

    @staticmethod
    def is_worth_it(inventory: Inventory) -> bool:
        return inventory.tables.is_whole and inventory.web_pages.total() >= MIN_PAGES and (os.cpu_count() or 1) > 1

    def add(self, page: Linking) -> None:
        self._process.give(page)

    def begin(self, layouts: list[Layout]) -> None:
        """Once every page is added. `layouts` are by circle."""
        self._process.begin(self._scope, layouts)

    def found(self) -> Iterator[tuple[str, Inbound]]:
        """By key. Read it once, before the tables are saved."""
        return itertools.chain.from_iterable(iter(self._process.take, []))


def _gather(pages: Iterable[Linking], scope: Scope, layouts: list[Layout]) -> Iterator[Any]:
    """Lists of what was found, up to an empty one, and then the parts of the tables, up to an empty one."""
    templates, link_key = [Template(layout, ()) for layout in layouts], link_key_in(scope, Identity(scope.site).key)
    with Tables() as tables:
        links, targets = LinkTexts(tables, link_key), tables.scratch(tuple[list[str], Audience])
        for keys, url, audience, circle, packed in pages:
            targets[keys[0]] = keys, audience
            if packed:
                dropped = templates[circle].split(keys[0], url, content := unpack(packed)).dropped
                links.add(keys[0], content.links, dropped, keys, audience)
        for key in targets:
            links.gather(key, *targets[key])
        inbound = tables.scratch(Inbound)
        for key in targets:
            inbound[key] = links.of(*targets[key])
        found = ((key, inbound[key]) for key in targets)
        yield from iter(lambda: list(itertools.islice(found, _AT_ONCE)), [])
        yield []
        yield from tables.parts()
        yield ()
