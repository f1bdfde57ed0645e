"""What has become of the pushed record with a URL."""

import contextlib
from typing import NamedTuple

from catalog.engine.client import Engine
from catalog.index import pushed
from catalog.index.building import Published, find_page
from catalog.index.door import view_of
from catalog.index.generations import live_generations
from catalog.index.pushed import Pushed
from catalog.index.store import Store
from pipelines.explain.withholding import hidden_detail
from pipelines.records.checking import record_url
from sites.audience import both, described
from sites.site import Site
from sites.urls.access import Access
from sites.urls.scope import Scope


class Fate(NamedTuple):
    url: str
    site: str
    outcome: str  # as `why` names them
    detail: str
    page: Published | None = None


def fate_of(engine: Engine, sites: dict[str, Site], text: str) -> Fate | None:
    """None if no site has, or has lately had, such a record."""
    live, fates = live_generations(engine), []
    with contextlib.suppress(ValueError):
        record = Pushed(record_url(text if "://" in text else f"https://{text}"))
        names = (name for name in sites if name in live and (live[name].pushes or live[name].records.pages))
        fates = [fate for name in names if (fate := _fate(engine, name, sites[name], record))]
    return min(fates, key=lambda fate: (not fate.page, fate.outcome == "gone"), default=None)


def _fate(engine: Engine, name: str, site: Site, record: Pushed) -> Fate | None:
    url, live = record.url, view_of(engine, name, site)
    page = find_page(engine, live, record.key) if live else None
    if not page and not (is_stored := pushed.states(Store(engine, name), [record]).get(url)):
        return None if is_stored is None else Fate(url, name, "gone", "It was a pushed record, and has been deleted.")
    if detail := hidden_detail(engine, site, [url], record.key):
        return Fate(url, name, "hidden", detail)
    if site.deny and (denial := Scope(site).denial(url)):
        return Fate(url, name, "excluded", f"It is a pushed record. {denial}")
    if not page:
        return Fate(url, name, "unpublished", f"It is a pushed record, which `siteseek crawl {name}` will publish.")
    audience = both(page.audience, Access(site.access, site.default_documents).audience(url))
    rights = f" It is shown only to {described(audience)}." if audience else ""
    return Fate(url, name, "indexed", f"It is a pushed record, and in the live index.{rights}", page)
