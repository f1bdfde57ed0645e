"""Pages that repeat other pages' titles and excerpts, whatever their markup."""

import re

import pytest

from catalog.index import building
from catalog.search.corpus import Corpus
from catalog.search.traces import pages_repeating
from catalog.search.whole_page import page_text
from tests.support.modelled import framed, lines, modelled
from tests.support.pages import prose
from tests.support.searching import BASE, Library

ANIMALS = ("quokka", "tapir", "okapi", "dugong", "narwhal", "gibbon")
ENTRIES = {
    "articles": '<article><h2><a href="{url}">{title}</a></h2><p>3 May 2021</p><p>{excerpt}</p></article>',
    "flat": '<h3><a href="{url}">{title}</a></h3><p>{excerpt}… <a href="{url}">Read more</a></p>',
    "plain headline": '<div><h2>{title}</h2><p>{excerpt} […]</p><p><a href="{url}">Weiterlesen</a></p></div>',
    "cards": '<a href="{url}"><h2>{title}</h2><p>{excerpt}</p></a>',
    "cards with pictures": '<a href="{url}"><div><img alt="A crate"></div><div>{title}</div><p>{excerpt}</p></a>',
    "rows": '<div class="row"><div><a href="{url}">{title}</a></div><div>{excerpt}</div></div>',
    "one line": '<li><a href="{url}">{title}</a> – {excerpt}</li>',
    "titles": '<li><a href="{url}">{title}</a> (3 May 2021)</li>',
}


def story(animal):
    return f"The keepers carried the bedding of our {animal} across the yard. {prose(animal)}"


def entries(animals, shape="articles"):
    return "".join(
        ENTRIES[shape].format(url=f"/posts/{a}", title=f"The {a} moves", excerpt=story(a)[:150]) for a in animals
    )


def blog(shape="articles", more=""):
    tags = '<p>Filed under <a href="/tag/removals">Removals</a> and <a href="/tag/quokka">quokka</a></p>'
    site = {
        f"posts/{a}": framed(f"The {a} moves | Park", f"<h1>The {a} moves</h1><p>{story(a)}</p>{tags}{more}")
        for a in ANIMALS
    }
    site["tag/removals"] = framed("Removals | Park", f"<h1>Tag: Removals</h1>{entries(ANIMALS, shape)}")
    site["tag/quokka"] = framed("quokka | Park", f"<h1>Tag: quokka</h1>{entries(ANIMALS[:1])}")
    return site


@pytest.fixture(scope="module")
def library(module_engine):
    return Library(module_engine, blog=list(modelled(blog()).values()))


@pytest.mark.parametrize("shape", ENTRIES)
def test_a_listing_keeps_only_its_own_text(shape):
    pages = modelled(blog(shape))
    assert {path for path, page in pages.items() if page.kind == "listing"} == {"tag/removals", "tag/quokka"}
    assert not re.search("tapir|keepers", " ".join(lines(pages["tag/removals"])))
    assert all(story(a) in lines(pages[f"posts/{a}"]) for a in ANIMALS)


def test_a_long_name_of_the_site_hides_no_title_and_names_no_listing():
    def titled(markup):
        return re.sub(
            r"<title>(.*?) \| Park", r"<title>Riverside Wildlife Park and Botanical Gardens of the North - \1", markup
        )

    site = {path: titled(markup) for path, markup in blog().items()}
    site["tag/removals"] = site["tag/removals"].replace("<h1>Tag: Removals</h1>", "<h2>More articles</h2>")
    page = modelled(site)["tag/removals"]
    assert (page.kind, page.listing_names) == ("listing", ["Removals"])


def test_a_summary_that_was_written_for_the_listing_stays_findable():
    teasers = "".join(f'<h2><a href="/posts/{a}">The {a} moves</a></h2><p>{prose(a * 2, 12)}</p>' for a in ANIMALS)
    page = modelled(blog() | {"news": framed("News", teasers)})["news"]
    assert page.kind == "listing" and lines(page) == [prose(a * 2, 12) for a in ANIMALS]


def test_an_article_loses_its_teasers_and_keeps_its_links():
    see_also = '<h2>See also</h2><ul><li><a href="/posts/okapi">The okapi moves</a></li></ul>'
    body = f"<h1>Plans</h1><p>{prose(1, 90)}</p>{see_also}<div>{entries(['tapir', 'dugong'])}</div>"
    page = modelled(blog() | {"plans": framed("Plans", body)})["plans"]
    assert not page.kind and "The okapi moves" in lines(page) and "tapir" not in " ".join(lines(page))


def test_a_reference_keeps_a_definition_that_another_page_has_too():
    terms = "".join(f'<dt><a href="/posts/{a}">The {a} moves</a></dt><dd>{story(a)[:70]}</dd>' for a in ANIMALS[:2])
    page = modelled(blog() | {"guide": framed("Guide", f"<p>{prose(1, 90)}</p><dl>{terms}</dl>")})["guide"]
    assert not page.borrowed and not page.kind


def test_a_table_of_contents_stands_for_its_chapter():
    site, onward = blog() | {"moving": framed("Moving", entries(ANIMALS, "titles"))}, '<a href="/posts/quokka">Next</a>'
    page = modelled({path: markup.replace("</nav>", onward + "</nav>") for path, markup in site.items()})["moving"]
    assert not page.kind and len(lines(page)) == len(ANIMALS)


def test_borrowed_text_finds_the_article_alone(library):
    assert library.ranked("tapir bedding") == library.ranked('"the tapir moves"') == ["posts/tapir"]


def test_a_listing_is_first_only_for_a_name_that_no_article_has(library):
    assert library.ranked("removals")[0] == library.ranked("tag removals")[0] == "tag/removals"
    assert library.ranked("quokka")[0] == "posts/quokka" and "tag/quokka" in library.ranked("quokka")


def test_a_listing_still_shows_what_it_lists(library):
    assert library.search("removals").hits[0].snippet.startswith("The quokka moves")
    assert "The tapir moves" in page_text(library.engine, library.generations, BASE + "tag/removals").text
    assert BASE + "tag/removals" in pages_repeating(Corpus(library.engine, library.generations), story("tapir"))


def test_the_guard_counts_borrowed_text_as_there():
    assert building.document_of(modelled(blog())["tag/removals"]).entry.characters > 150 * len(ANIMALS)
