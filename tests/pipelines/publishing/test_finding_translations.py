import pytest

from catalog.content import Block, Content
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.translations import Translations
from tests.support.pages import read

HOST = "https://example.org"
TEXTS = {
    "en": "This is the page that you can read if you want to know about it.",
    "de": "Das ist die Seite, auf der man alles über den Antrag und eine Frist lesen kann.",
    "": "Nothing telling",
}


def works(pages):
    """`pages` gives each address a language, or a Content. Returns each work as {address: tag}."""
    contents = {
        (url if "://" in url else HOST + url): Content("html", blocks=[Block(TEXTS[each])])
        if isinstance(each, str)
        else each
        for url, each in pages.items()
    }
    found = {}
    with Tables() as tables:
        translations = Translations(tables, str)
        for url, content in contents.items():
            translations.observe(url, url, content)
        translations.pair(contents, str, contents.__getitem__)
        for url in filter(translations.of, contents):
            found.setdefault(translations.of(url).work, {})[url.removeprefix(HOST)] = translations.of(url).tag
    return found


def listing(language, **alternates):
    links = "".join(f'<link rel="alternate" hreflang="{tag}" href="{url}">' for tag, url in alternates.items())
    return read(f'<html lang="{language}"><head>{links}</head><body><p>Text</p></body></html>', url=HOST + "/")


@pytest.mark.parametrize(
    ("english", "german"),
    [
        ("/en/leave.html", "/de/leave.html"),
        ("/docs/leave", "/docs/de/leave/"),
        ("/", "/de/index.html"),
        ("/leave.en.html", "/leave.de.html"),
        ("/leave.html.en", "/leave.html.de"),
        ("/files/leave.pdf", "/files/leave_DE.pdf"),
        ("/en/leave-en.pdf", "/de/leave-de.pdf"),
        ("/page?id=7", "/page?id=7&lang=de"),
        ("/page?hl=en&id=7", "/page?hl=de&id=7"),
        ("https://www.example.org/leave", "https://de.example.org/leave"),
    ],
)
def test_addresses_that_differ_only_in_their_language(english, german):
    pages = {english: "en", german: "de", "/en/other.html": "en", "/de/another.html": "de"}
    assert list(works(pages).values()) == [{english: "en", german: "de"}]


def test_a_language_with_its_region_needs_no_text_to_confirm_it():
    (found,) = works({"/en-US/a": "", "/zh-CN/a": "", "/pt_BR/a": "", "/to-do/a": ""}).values()
    assert found == {"/en-US/a": "en-us", "/zh-CN/a": "zh-cn", "/pt_BR/a": "pt-br"}


@pytest.mark.parametrize("language", ["en", ""])
def test_departments_and_countries_are_no_languages(language):
    assert works(dict.fromkeys(["/contact", "/it/contact", "/hr/contact", "/de/contact"], language)) == {}


def test_pages_that_list_each_other():
    both = {"x-default": "/leave", "en": "/leave", "de_AT": "/urlaub"}
    found = works({"/leave": listing("en", **both), "/urlaub": listing("de", **both)})
    assert list(found.values()) == [{"/leave": "en", "/urlaub": "de-at"}]


def test_a_template_that_lists_the_home_pages_joins_only_those():
    homes = {"en": "/", "de": "/start"}
    pages = {url: listing("en", **homes) for url in ("/", "/start", "/a", "/b")}
    pages["/c"] = listing("en", en="/c", de="/start")
    assert list(works(pages).values()) == [{"/": "en", "/start": "de"}]


def test_sites_that_are_crawled_apart_give_a_work_one_name():
    both = {"en": HOST + "/leave", "de": "https://example.de/urlaub"}
    english, german = (works({url: listing(tag, **both)}) for tag, url in both.items())
    assert english.keys() == german.keys() != set()
