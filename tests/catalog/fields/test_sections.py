import msgspec
import pytest

from catalog.content import Block
from catalog.index.withheld import Withheld
from catalog.search.model import FacetValue
from tests.support.searching import Library, page


def at(path, *trail, heading="", **options):
    made = page(path, *([Block(heading, "h1")] if heading else []), "quokka", title=f"{heading} | Zoo", **options)
    made.content.trail = list(trail)
    return made


def sections(library, **options):
    counted = {each.value: each.count for each in library.search("quokka", **options).facets["section"]}
    for name, count in counted.items():
        assert library.search("quokka", chosen={"section": [name]}, **options).total == count
    return counted


def test_folders_are_named_by_their_own_page_or_made_readable(engine):
    pages = [at("hr/", heading="People and pay"), at("hr/leave.pdf"), at("hr/2024/pay.html"), at("it/vpn"), at("it")]
    pages += [at("press-releases/one/"), at("about/"), at("tag/birds/"), at("wp-content/uploads/2024/a.pdf")]
    pages[-2].kind = "listing"
    library = Library(engine, zoo=[*pages, at("_modules/zoo/code.html"), at("c-api/a")])
    assert sections(library) == {"People and pay": 3, "IT": 2, "Press releases": 1, "C API": 1}
    assert library.found("section:hr quokka") == library.found('section:"people and pay"')
    assert library.found("section:it") == {"it", "it/vpn"}


def test_languages_versions_and_a_folder_that_holds_all_are_passed_over(engine):
    paths = [f"docs/{tag}/3.2/{part}/{n}" for tag in ("en", "de") for part in ("guide", "reference") for n in "abc"]
    library = Library(engine, zoo=[at("index.html"), *(at(path, language=path[5:7]) for path in paths)])
    assert sections(library) == {"Guide": 6, "Reference": 6}


def test_breadcrumbs_come_first_and_name_the_folders_of_documents(engine):
    pages = [at("staff/pay", "Zoo", "People", "Pay"), at("staff/leave", "Zoo", "People", ""), at("staff/form.pdf")]
    pages += [at("?p=1", "Zoo", "Animals", "Birds", "Emu"), at("?p=2", "Zoo", "Animals"), at("maps/north.pdf")]
    assert sections(Library(engine, zoo=pages)) == {"People": 3, "Animals": 2, "Maps": 1}


def test_breadcrumbs_that_never_branch_give_way_to_folders(engine):
    assert sections(Library(engine, zoo=[at("news/a", "A"), at("news/b", "B"), at("shop/c", "C")])) == {
        "News": 2,
        "Shop": 1,
    }


def test_a_withheld_page_neither_names_nor_makes_a_section(engine, monkeypatch):
    library = Library(engine, zoo=[at("hr/", heading="Wolverine"), at("hr/a"), at("merger/b"), at("news/c")])
    assert sections(library) == {"Wolverine": 2, "Merger": 1, "News": 1}
    monkeypatch.setattr(Withheld, "queries", lambda _: [{"ids": {"values": ["hr/", "merger/b"]}}])
    library.generations["zoo"] = msgspec.structs.replace(library.generations["zoo"], revision=1)
    assert sections(library) == {"HR": 1, "News": 1}


@pytest.mark.parametrize(("declared", "expected"), [({}, {"Birds": 1}), ({"facet": False}, None)])
def test_the_owner_can_replace_the_sections_or_turn_them_off(engine, declared, expected):
    library = Library(engine, zoo=[at("news/a", fields={"section": ["Birds"]}), at("shop/b")])
    counted = library.search("quokka", {"fields": {"section": declared}}).facets.get("section")
    assert (counted and {each.value: each.count for each in counted}) == expected


def test_a_section_that_does_not_exist_is_text(engine):
    library = Library(engine, zoo=[page("law", "See section 12."), at("news/a")])
    assert library.found("section:12") == {"law"}


def test_a_lone_site_is_counted_under_any_choice(engine):
    library = Library(engine, zoo=[at("news/a"), at("news/b.pdf", kind="pdf"), at("shop/c")])
    for chosen, count in (({}, 3), ({"section": ["News"]}, 2), ({"type": ["pdf"]}, 1)):
        assert library.search("quokka", chosen=chosen).facets["site"] == [FacetValue("zoo", count)]
