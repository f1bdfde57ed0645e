"""A generation keeps the model that its pages were made with, so that one page can be made alone."""

import msgspec
import pytest

from catalog.content import pack
from catalog.engine import reads
from catalog.index import building, models
from catalog.index.generations import generations_of, live_generation
from catalog.index.store import Record, Store
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model.keeping import tables
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.learning import learn
from pipelines.publishing.model.site_model import page_of
from pipelines.scoping import scope_of
from sites.site import Site
from tests.support.pages import prose, read
from tests.support.web import file, page

FOOTER = "Call us on any working day"


def framed(name, footer=FOOTER, more=""):
    menu = "".join(f'<li><a href="/{n}">Chapter {n}</a></li>' for n in range(8))
    text = f"<h1>Topic {name}</h1><p>{prose(name)}</p>{more}"
    return f'<div class="top"><ul>{menu}</ul></div><div id="text">{text}</div><div class="end">{footer}</div>'


def serve(web, footer=FOOTER):
    """A template, copies of three kinds, a canonical spelling, a title from a link, a listed date and a header."""
    links = '<a href="/notes.txt">Minutes of May</a><a href="/copy">a</a><a href="/print">b</a><a href="/alt">c</a>'
    web.update({f"/{n}": page(framed(n, footer), title=f"Page {n}") for n in range(8)})
    web["/"] = page(framed("home", footer, links), title="Home", head='<link rel="canonical" href="/index.html">')
    web["/copy"] = web["/1"]
    web["/print"] = page(framed(2, f"{footer}<p>Ask for large print</p>"), title="Page 2")
    web["/alt"] = page(framed(3, footer), title="Page 3 again", head='<link rel="canonical" href="/3">')
    web["/5"] = page(framed(5, footer), title="Page 5", headers={"X-Robots-Tag": "nosnippet"})
    web["/notes.txt"] = file(prose("notes"))
    listed = f"<url><loc>{web.url}/6</loc><lastmod>2021-03-04</lastmod></url>"
    web["/sitemap.xml"] = file(f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</urlset>')


@pytest.fixture
def published(siteseek, web):
    """By another process, so nothing in a model may depend on the one that made it."""
    serve(web)
    siteseek.site(web)
    assert siteseek.crawl()["state"] == "published"
    return siteseek


def kept(engine, generation):
    tables = Tables.of(engine, generation)
    return tables and learn("main", Inventory(tables, scope_of(Site(start=["https://example.org/"]))))[0]


def record_of(url, markup, key="f" * 32):
    return Record(key=key, url=url, content=pack(read(markup, url=url)))


def text_of_a_new_page(engine, web, footer=FOOTER):
    record = record_of(web.url + "/new", framed("new", footer))
    made = page_of(record.key, record, kept(engine, live_generation(engine, "main")))
    return [block.text for block in made.content.blocks]


def pieces(engine):
    (store := Store(engine, "main")).refresh()
    return {key for key, _ in reads.scan(engine, store.index, {"term": {"kind": "model"}})}


def test_a_page_made_alone_equals_the_published_one(published, web):
    engine, made = published.engine, {}
    live = live_generation(engine, "main")
    for record in Store(engine, "main").records(content=True):
        is_page = (record.kind, record.outcome) == ("page", "indexed")
        if is_page and (alone := page_of(record.key, record, kept(engine, live))):
            made[record.key] = msgspec.json.decode(building.document_of(alone).source)
    assert made == dict(reads.scan(engine, live.index))

    by_path = {document["url"].removeprefix(web.url): document for document in made.values()}
    assert [len(by_path[f"/{n}"]["copies"]) for n in range(4)] == [0, 1, 1, 1]
    assert (
        by_path["/2"]["template_text"] == ["Ask for large print"] and FOOTER in by_path["/index.html"]["template_text"]
    )
    assert by_path["/notes.txt"]["title"] == "Minutes of May" and by_path["/6"]["date"].startswith("2021-03-04")
    assert by_path["/7"]["link_texts"] == ["Chapter 7"]
    assert text_of_a_new_page(engine, web) == ["Topic new", prose("new")]


def test_a_model_comes_back_and_goes_with_its_generation(published, web):
    engine, first = published.engine, live_generation(published.engine, "main")
    first_pieces = pieces(engine)
    serve(web, "Write to us")
    published.crawl()
    second = live_generation(engine, "main")
    assert kept(engine, second).templates[0].layout != kept(engine, first).templates[0].layout
    published.json("rollback", "main")
    assert live_generation(engine, "main").model == first.model != second.model

    models.save_model(Store(engine, "main"), [("left by", b"a killed run")])
    serve(web)
    assert published.crawl()["state"] == "unchanged"
    assert generations_of(engine, "main") == [live_generation(engine, "main")]
    assert pieces(engine) == first_pieces and kept(engine, second) is None
    assert text_of_a_new_page(engine, web) == ["Topic new", prose("new")]


def test_a_generation_without_a_model_gets_one_though_nothing_changed(published):
    engine, live = published.engine, live_generation(published.engine, "main")
    building.save(engine, msgspec.structs.replace(live, model=""))
    assert kept(engine, live_generation(engine, "main")) is None
    assert published.crawl()["state"] == "unchanged"
    assert live_generation(engine, "main") == live


def test_an_imported_catalog_has_no_model(published):
    assert published.run("export", "main", "main.catalog").returncode == 0
    imported = published.run("import", "main.catalog", "--site", "twin")
    assert imported.returncode == 0 and "not deleted" not in imported.stdout
    twin = live_generation(published.engine, "twin")
    assert twin.pages == len(published.urls()) and kept(published.engine, twin) is None


def test_a_large_model_is_sent_in_pieces_and_read_a_bucket_at_a_time(published, monkeypatch):
    monkeypatch.setattr(models, "PIECE_BYTES", 200)
    monkeypatch.setattr(tables, "BUCKET_BYTES", 1000)
    engine, urls = published.engine, [f"https://example.org/{n}" for n in range(100)]
    records = [record_of(url, f"<title>Page {url}</title>{framed(url)}") for url in urls]
    with Tables() as whole:
        inventory = Inventory(whole, scope_of(Site(start=["https://example.org/"]), []))
        inventory.add(records)
        model, keys = learn("main", inventory)
        generation = msgspec.structs.replace(live_generation(engine, "main"), model=whole.save(engine, "main"))
        loaded = kept(engine, generation)
        assert [loaded.pages[key] for key in keys] == [model.pages[key] for key in keys]

        loaded, asked, part = kept(engine, generation), [], models.StoredModel.part
        monkeypatch.setattr(models.StoredModel, "part", lambda self, name: asked.append(name) or part(self, name))
        key = inventory.key(urls[50])
        assert page_of(key, records[50], loaded) == page_of(key, records[50], model)
    assert len(asked) == 1
    assert max(map(len, models.StoredModel.of(Store(engine, "main"), generation).contents.values())) > 1
