"""The pages that publishing makes of a site, with no crawl and no engine."""

from catalog.content import Content, pack
from catalog.index.store import Record
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.learning import learn
from pipelines.publishing.model.site_model import page_of
from pipelines.scoping import scope_of
from sites.site import Site
from tests.support.pages import read
from tests.support.searching import BASE


def framed(title, body, menu=""):
    links = '<a href="/">Front</a> <a href="/about">About us</a>'
    return f"<title>{title}</title><nav>{links}{menu}</nav><main>{body}</main><footer>Riverside Park</footer>"


def record_of(path, source):
    content = source if isinstance(source, Content) else read(source, url=BASE + path)
    return Record(key="f" * 32, url=BASE + path, content=pack(content))


def modelled(site, later=None, settings=None):
    """By path. `site` has markup or a Content for each path; the model does not see those in `later`."""
    records = [record_of(path, source) for path, source in site.items()]
    with Tables() as tables:
        inventory = Inventory(tables, scope_of(settings or Site(start=[BASE]), []))
        inventory.add(records)
        model, _ = learn("main", inventory)
        records += [record_of(path, source) for path, source in (later or {}).items()]
        pages = [page_of(inventory.key(record.url), record, model) for record in records]
    return {page.url.removeprefix(BASE): page for page in pages if page}


def lines(page):
    return [block.text for block in page.content.blocks]
