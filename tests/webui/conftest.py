"""One small library of sites, indexed once, which each test serves under a configuration of its own."""

import contextlib

import pytest

from catalog.content import Block
from catalog.index.page import Version
from tests.conftest import scratch_engine
from tests.support.browser import watch_problems
from tests.support.installation import Installation
from tests.support.serving import SECRET, entry, publish, serving
from tests.support.web import WebSite, page
from webui import create_app

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


@pytest.fixture(scope="session")
def zoo_web():
    """Where the results of the site "zoo" lead."""
    with contextlib.closing(WebSite()) as web:
        web.fallback = page("An animal")
        yield web


@pytest.fixture(scope="session")
def library(engine_url, zoo_web):
    zoo = zoo_web.url
    diet = Block("Every wombat eats grass and roots.", heading="Diet", anchor="diet")
    with scratch_engine(engine_url) as engine:
        publish(
            engine,
            "zoo",
            [
                entry(f"{zoo}/animals/quokka.html", "Quokka", "The quokka smiles.", date="2021-03-04T00:00:00Z"),
                entry(f"{zoo}/animals/burrows.html", "Burrows", "Holes in the ground. " * 30, diet),
                entry(
                    f"{zoo}/files/plan.pdf",
                    "Feeding plan",
                    Block("Contents", anchor="page=1"),
                    Block("Hay for each quokka and tapir.", anchor="page=3"),
                    type="pdf",
                    date="2024-05-06T00:00:00Z",
                    size=2_400_000,
                ),
                *(entry(f"{zoo}/pens/{n}.html", f"Pen {n}", f"Enclosure number {n}.") for n in range(25)),
                entry(
                    f'{zoo}/"><b>{MARKUP}',
                    f"Hostile {MARKUP}",
                    Block(f"hostile {MARKUP} &lt; \x08", heading=f"Part {MARKUP}", anchor='"><b>'),
                ),
                entry("javascript:alert(3)//", "Hostile scheme", "hostile address"),
            ],
        )
        vouchers = [
            entry(f"https://shop.example/{tag}/gift", title, "Safari", language=tag, version=Version("gift", tag))
            for tag, title in (("de", "Gutschein"), ("nl", "Cadeaubon"))
        ]
        publish(
            engine, "shop", [entry("https://shop.example/toy", "Plush toy", "Ein Quokka.", language="de"), *vouchers]
        )
        publish(engine, "staff", [entry("https://staff.example/pay", "Wolverine pay", "wolverine quokka")], ["staff"])
        # Its roles have been taken out of the configuration since it was crawled.
        publish(engine, "former", [entry("https://former.example/", "Wolverine plans", "wolverine")], ["board"])
        yield engine


def install(folder, engine):
    owner = Installation(folder, engine)
    owner.env["SITESEEK_TOKEN_SECRET"] = SECRET
    owner.tables["insight"] = {"query_log": False}  # a late entry would make its index again after the clean-up
    for name in ("zoo", "shop", "former", "fresh"):
        owner.site(f"https://{name}.example/", name)
    for name in ("staff", "fresh-staff"):
        owner.site(f"https://{name}.example/", name, roles=["staff"])
    return owner


@pytest.fixture
def owner(tmp_path, library, monkeypatch):
    monkeypatch.setenv("SITESEEK_TOKEN_SECRET", SECRET)
    return install(tmp_path, library)


@pytest.fixture
def client(owner):
    return create_app(owner.path).test_client()


def web_setter(owner):
    def set_web(**keys):
        owner.tables["web"] = keys
        owner.save()

    return set_web


@pytest.fixture
def set_web(owner):
    """Replaces the [web] table, while the application runs."""
    return web_setter(owner)


@pytest.fixture(scope="module")
def server(tmp_path_factory, library):
    """A `siteseek serve` process, with `url`, `owner` and `set_web`."""
    owner = install(tmp_path_factory.mktemp("served"), library)
    with serving(owner) as process:
        process.owner, process.set_web = owner, web_setter(owner)
        yield process


@pytest.fixture
def tab(browser):
    """Fails the test if a page raised an error, broke its content security policy or ran an alert."""
    with browser.new_context(locale="en-GB") as context:
        tab = context.new_page()
        problems = watch_problems(tab)
        yield tab
    assert problems == []
