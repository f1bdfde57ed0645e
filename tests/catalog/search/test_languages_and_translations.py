import pytest

from catalog.engine import bulk, indices
from catalog.index.documents import index_body, to_document
from catalog.index.page import Version
from catalog.search.corpus import Corpus
from catalog.search.query.parser import parse
from catalog.search.understanding import language_of
from tests.support.searching import BASE, Library, names, page, publish

FILLER = " ".join(f"wort{number}" for number in range(60))


def version(work, tag, *blocks, **fields):
    return page(f"{tag}/{work}", *blocks, language=tag[:2], version=Version(work, tag), **fields)


@pytest.fixture(scope="module")
def library(module_engine):
    return Library(
        module_engine,
        book=[
            version("firewall", "en", "A firewall filters packets.", title="Firewall", date="2020-01-01"),
            version("firewall", "de", "Eine Firewall filtert Pakete.", title="Die Firewall", date="2020-01-01"),
            version("firewall", "pt-br", "Um firewall filtra pacotes.", date="2020-01-01"),
            version("firewall", "pt-pt", "Uma firewall filtra pacotes.", date="2020-01-01"),
            version("why", "en", "Linux has a firewall and a licence.", date="2024-01-01"),
            version("why", "de", "Danach richte man sich.", FILLER, "Linux hat eine Firewall.", date="2024-01-01"),
            version("ssh", "en", "An SSH server.", title="SSH"),
            version("ssh", "zh", "配置 SSH 服务器", title="SSH 服务器"),
            page("notes", "Notes on a firewall.", language="en", kind="pdf"),
            page("more", "Further notes.", language="en"),
            page("lehre", "Der Leser lernt.", language="de"),
        ],
    )


@pytest.mark.parametrize(
    ("query", "language"),
    [
        ("Wie richte ich eine Firewall ein?", "de"),
        ("Urlaub für Kinder", "de"),
        ("how is a firewall set up", "en"),
        ("como configurar um firewall", "pt"),
        ("firewall", ""),
        ("MIT licence", ""),
    ],
)
def test_a_query_shows_its_language(library, query, language):
    assert language_of(Corpus(library.engine, library.generations), parse(query)) == language


def test_a_question_is_recognised_in_a_lesser_language(library):
    results = library.search("Wie richte ich eine Firewall ein?", languages=("en",))
    assert (results.mode, names(results)[0]) == ("any", "de/firewall")


def test_a_real_word_of_a_lesser_language_is_not_corrected(library):
    assert library.search("Leder").suggestion is None
    assert library.search("Lesre").suggestion == "Leser"


@pytest.mark.parametrize(
    ("languages", "shown"),
    [
        ((), {"en/firewall", "en/why"}),
        (("de",), {"de/firewall", "de/why"}),
        (("fi", "de-at", "en"), {"de/firewall", "de/why"}),
        (("pt-br", "de"), {"pt-br/firewall", "de/why"}),
        (("pt-pt",), {"pt-pt/firewall", "en/why"}),
    ],
)
def test_a_page_is_shown_once_in_the_language_of_the_visitor(library, languages, shown):
    results = library.search("firewall", languages=languages)
    assert (results.total, sorted(names(results))) == (3, sorted({*shown, "notes"}))


def test_only_a_version_that_matches_is_shown(library):
    assert names(library.search("Pakete", languages=("en",))) == ["de/firewall"]
    assert names(library.search("配置 SSH 服务器 防火墙", languages=("en",))) == ["zh/ssh"]


def test_counts_are_those_of_the_results_that_a_choice_leads_to(library):
    for facet, values in library.search("firewall").facets.items():
        for each in values:
            chosen = library.search("firewall", chosen={facet: [each.value]})
            assert chosen.total == len(chosen.hits) == each.count


def test_a_filter_or_a_pin_chooses_the_version(library):
    german = {"de/firewall", "de/why"}
    assert library.found("firewall lang:de", languages=("en",)) == german
    assert library.found("firewall", languages=("en",), chosen={"language": ["de"]}) == german
    assert (
        library.ranked("firewall", languages=("en",), settings={"pins": {"firewall": [BASE + "de/why"]}})[0] == "de/why"
    )


def test_pages_of_results_in_either_order(library):
    pages = [library.ranked("firewall", languages=("de",), sort="date", size=1, page=page) for page in (1, 2, 3, 4)]
    assert pages == [["de/why"], ["de/firewall"], ["notes"], []]


def test_an_index_that_knows_no_translations_is_searched_beside_one_that_does(engine):
    library = Library(engine, new=[version("a", "en", "quokka"), version("a", "de", "Quokka")])
    library.generations["old"] = old = publish(engine, "old", [page("old", "quokka")])
    body, document = index_body(), to_document(page("old", "quokka"))
    del body["mappings"]["properties"]["work"], document["work"]
    engine.request("DELETE", f"/{old.index}")
    indices.create(engine, old.index, body)
    bulk.send(engine, old.index, [bulk.put("old", document | {"site": "old"})])
    indices.refresh(engine, old.index)
    assert library.found("quokka") == {"old", "en/a", "de/a"}
