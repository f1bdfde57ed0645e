import hashlib
import io
import json
import socket

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from catalog.content import Block, Content
from catalog.engine import indices, reads
from catalog.history.runs import create_run
from catalog.index import building
from catalog.index.door import visible_generations
from catalog.index.generations import live_generation
from catalog.index.lease import Lease
from catalog.index.page import Copy, Page
from catalog.index.portable import document_from
from crawlers.jobs.begin_and_end import carry_out
from crawlers.jobs.reindex_and_import import import_catalog
from pipelines.portable import container
from pipelines.portable.container import BadCatalog, pack
from pipelines.portable.exporting import Export
from pipelines.portable.importing import verified
from pipelines.portable.sending import Destination
from pipelines.publishing.release import release
from sites.errors import SiteseekError
from sites.site import Site
from tests.support.installation import Installation
from tests.support.web import Response, moved

HOST = "http://intranet.example.org"
ANIMALS = ["quokka", "narwhal", "tapir", "serval", "okapi", "lemur", "pangolin", "axolotl"]
SETTINGS = {
    "start": [HOST + "/"],
    "roles": ["hr", "board"],
    "login": {"url": HOST + "/login", "fields": {"user": "crawler"}, "secrets": {"password": "CRAWLER_PASSWORD"}},
    "synonyms": [["quokka", "wallaby"]],
    "pins": {"whale": [HOST + "/narwhal"]},
}


def full_page(animal):
    blocks = [Block("Feeding", "h2", "Feeding", "feed", ids="feed"), Block("Diet", "term"), Block(f"The {animal} é")]
    return Page(
        key=hashlib.md5(animal.encode()).hexdigest(),
        site="zoo",
        url=f"{HOST}/{animal}",
        title=animal.title(),
        content=Content("html", description="About", keywords="zoo", language="en", blocks=blocks),
        template_text=["Open daily"],
        link_texts=["our animal"],
        inbound=2,
        date="2025-03-01",
        size=1000,
        copies=[Copy("0" * 32, f"{HOST}/copy", "an exact copy")],
    )


@pytest.fixture(scope="module")
def desktop(module_engine, tmp_path_factory):
    """An installation whose site was crawled for the staff, and has had further roles set since."""
    installation = Installation(tmp_path_factory.mktemp("desktop"), module_engine)
    installation.site(name="zoo", **SETTINGS)
    run = create_run(module_engine, "zoo", None)
    documents = [building.document_of(full_page(animal)) for animal in ANIMALS]
    assert carry_out(module_engine, run, lambda lease: release(lease, run, documents, [["staff"]])).succeeded
    return installation


@pytest.fixture(scope="module")
def catalog(desktop):
    return b"".join(Export(desktop.engine, "zoo", desktop.config.site("zoo")).pieces())


def lines_of(catalog):
    with container.received(io.BytesIO(catalog)) as found:
        return [json.loads(line) for line in found.lines()]


def packed(lines):
    return b"".join(pack(json.dumps(line).encode() for line in lines))


def imported(installation, data, **options):
    with verified(io.BytesIO(data)) as found:
        return import_catalog(installation.engine, installation.path, found, **options)


def refusal(data):
    with pytest.raises(BadCatalog) as caught, verified(io.BytesIO(data)):
        pass
    return str(caught.value)


def documents(installation, name="zoo"):
    return dict(reads.scan(installation.engine, indices.site_alias(installation.engine, name)))


def test_the_commands_carry_a_site_to_a_host_that_lacks_it(desktop, siteseek):
    path = siteseek.folder / "zoo.catalog"
    assert desktop.json("export", "zoo", str(path))["bytes"] == path.stat().st_size
    assert path.stat().st_mode & 0o077 == 0
    report = siteseek.json("import", "zoo.catalog")
    assert (report["site"], report["state"], report["pages"]) == ("zoo", "published", len(ANIMALS))
    assert documents(siteseek) == documents(desktop)
    assert siteseek.find("wallaby") == [HOST + "/quokka"]
    site = siteseek.config.site("zoo")
    assert (site.imported, site.start, site.schedule, site.pins) == (True, [], "never", SETTINGS["pins"])


def test_a_visitor_needs_the_roles_of_the_crawl_and_of_both_configurations(catalog, siteseek):
    def sees(*roles):
        return bool(visible_generations(siteseek.engine, siteseek.config.sites, roles))

    imported(siteseek, catalog)
    assert (sees(), sees("staff"), sees("hr"), sees("staff", "hr")) == (False, False, False, True)
    assert not siteseek.engine.request("GET", f"/_alias/{indices.public_alias(siteseek.engine)}", missing_ok=True)
    siteseek.site([HOST], "zoo", roles=["remote"])
    assert "next crawl replaces" in imported(siteseek, catalog).notes[0]
    assert live_generation(siteseek.engine, "zoo").audiences == [["board", "hr"], ["remote"], ["staff"]]


def test_nothing_of_the_login_is_in_the_file(catalog):
    text = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(catalog), read_across_frames=True).read()
    assert b"quokka" in text
    assert [word for word in (b"CRAWLER_PASSWORD", b"crawler", b"login") if word in text] == []


def test_only_search_settings_are_taken_from_a_file(catalog, siteseek):
    manifest, *pages = lines_of(catalog)
    manifest["settings"] |= {"start": ["/etc"], "imported": False, "schedule": "1h"}
    assert imported(siteseek, packed([manifest, *pages]), name="other").state == "published"
    assert siteseek.config.site("other") == Site(
        imported=True, schedule="never", synonyms=SETTINGS["synonyms"], pins=SETTINGS["pins"]
    )
    assert {page["site"] for page in documents(siteseek, "other").values()} == {"other"}


def test_an_import_goes_through_the_lease_and_the_guard(catalog, siteseek):
    manifest, first, *_ = lines_of(catalog)
    shrunken = packed([manifest | {"pages": 1}, first])
    assert [imported(siteseek, data).state for data in (catalog, catalog, shrunken)] == [
        "published",
        "unchanged",
        "held",
    ]
    with Lease(siteseek.engine, "zoo", "crawl"):
        assert "is busy" in imported(siteseek, shrunken, force=True).detail
    assert len(siteseek.urls("zoo")) == len(ANIMALS)
    assert imported(siteseek, shrunken, force=True).pages == 1


@given(st.data())
def test_a_file_that_is_cut_or_altered_anywhere_is_refused(catalog, data):
    at, bits = data.draw(st.integers(0, len(catalog) - 1)), data.draw(st.integers(1, 255))
    for damaged in (catalog[:at], catalog[:at] + bytes([catalog[at] ^ bits]) + catalog[at + 1 :], catalog + b"\n"):
        assert "Nothing was imported" in refusal(damaged)


def test_a_refusal_names_its_cause(catalog):
    assert "cut short" in refusal(catalog[:-50])
    assert "checksum is wrong" in refusal(catalog[:99] + bytes([catalog[99] ^ 1]) + catalog[100:])
    assert "has format 3" in refusal(catalog[:24] + b"\3" + catalog[25:])
    assert "not a Siteseek catalog" in refusal(b"<html>")


@pytest.mark.parametrize(
    ("line", "change", "message"),
    [
        (0, {"site": "../other"}, "faulty name"),
        (0, {"settings": {"synonyms": 3}}, "faulty name or setting"),
        (0, {"audiences": [[]]}, "does not describe"),
        (0, {"pages": 9}, "8 of the 9"),
        (0, {"pages": 7}, "more than the 7"),
        (8, {"key": hashlib.md5(b"quokka").hexdigest()}, "twice"),
        (8, {"url": "javascript:alert(1)"}, "faulty page, number 8"),
        (8, {"url": "JavaScript://%0aalert(1)"}, "faulty page"),
        (8, {"url": "https://[example.org/"}, "faulty page"),
        (8, {"title": ["a"]}, "faulty page"),
        (8, {"places": [["a"]]}, "faulty page"),
        (8, {"link_share": None}, "faulty page"),
        (8, {"link_share": 1e300}, "faulty page"),
        (8, {"anchors": {"a": 1}}, "faulty page"),
        (8, {"unknown": "\ud800"}, "faulty page"),
    ],
)
def test_a_right_checksum_does_not_excuse_wrong_content(catalog, line, change, message):
    lines = lines_of(catalog)
    lines[line] |= change
    assert message in refusal(packed(lines))


@pytest.mark.parametrize("url", ["smb://files/team/a.pdf", "sftp://host/~/a.txt", "s3://bucket/a", "zip:///a.zip/b"])
def test_a_file_of_any_source_travels(catalog, url):
    lines = lines_of(catalog)
    lines[8] |= {"url": url}
    with verified(io.BytesIO(packed(lines))) as (manifest, container):
        assert document_from(list(container.lines())[8], manifest.site).entry.url == url


def test_a_page_without_what_ranking_reads_is_refused(catalog):
    lines = lines_of(catalog)
    del lines[1]["link_share"]
    assert "link_share" in refusal(packed(lines))


@pytest.mark.parametrize("value", [b'"\xff"', b"1e999"])
def test_a_field_that_is_not_imported_must_be_readable_too(catalog, value):
    manifest, first, *others = (json.dumps(line).encode() for line in lines_of(catalog))
    assert "faulty page" in refusal(b"".join(pack([manifest, b'{"unknown": %s, %s' % (value, first[1:]), *others])))


@pytest.mark.parametrize(("limit", "message"), [("MAX_LINE_BYTES", "a page of more"), ("ALWAYS_ALLOWED_BYTES", "100")])
def test_a_bomb_is_refused(catalog, monkeypatch, limit, message):
    lines = lines_of(catalog)
    lines[1]["text"] = "a" * 4 * 2**20
    monkeypatch.setattr(container, limit, 2**20)
    assert message in refusal(packed(lines))


def test_a_refused_file_changes_nothing(catalog, siteseek):
    (siteseek.folder / "cut").write_bytes(catalog[:-1])
    done = siteseek.run("import", "cut")
    assert (done.returncode, "cut short" in done.stderr, siteseek.config.sites) == (1, True, {})
    assert siteseek.engine.request("GET", f"/{siteseek.engine.prefix}-*") == {}


def test_a_failed_export_leaves_the_older_file(desktop, tmp_path, monkeypatch):
    (path := tmp_path / "zoo.catalog").write_text("older")
    monkeypatch.setattr("pipelines.portable.exporting.carried_pages", lambda *_: [b"{}"])
    with pytest.raises(SiteseekError, match="holds 1 pages"):
        Export(desktop.engine, "zoo", desktop.config.site("zoo")).save(path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "older")


def test_export_posts_the_file_with_the_token(desktop, catalog, web, monkeypatch):
    monkeypatch.setitem(desktop.env, "SITESEEK_IMPORT_TOKEN", "a-token")
    answer = {"site": "zoo", "state": "held", "pages": 20, "detail": "Too few."}
    web["/find/admin/api/import"] = Response(json.dumps(answer).encode())
    done = desktop.run("export", "zoo", "--to", web.url + "/find/")
    (request,) = web.seen
    assert (request.method, request.headers["Authorization"], request.body) == ("POST", "Bearer a-token", catalog)
    assert (done.returncode, "Too few." in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (moved("/elsewhere", 307), "redirects to /elsewhere"),
        (Response(b"", 401), "same value"),
        (Response(b'{"error": "The file is cut short."}', 400), "cut short"),
        (Response(b"<h1>Welcome</h1>"), "not the answer of Siteseek"),
    ],
)
def test_an_upload_that_fails_says_why_and_goes_nowhere_else(web, tmp_path, monkeypatch, response, message):
    monkeypatch.setenv("SITESEEK_IMPORT_TOKEN", "a-token")
    (path := tmp_path / "file").write_text("catalog")
    web.fallback = response
    with pytest.raises(SiteseekError, match=message):
        Destination(web.url).send(path, force=True)
    assert web.paths() == ["/admin/api/import?force=true"]


def test_a_missing_token_or_server_is_named(tmp_path, monkeypatch):
    (path := tmp_path / "file").write_text("catalog")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        monkeypatch.delenv("SITESEEK_IMPORT_TOKEN", raising=False)
        with pytest.raises(SiteseekError, match="SITESEEK_IMPORT_TOKEN is not set"):
            Destination(url)
        monkeypatch.setenv("SITESEEK_IMPORT_TOKEN", "a-token")
        with pytest.raises(SiteseekError, match="did not answer"):
            Destination(url).send(path)
    assert (Destination(url).is_exposed, Destination("http://example.org").is_exposed) == (False, True)
