"""A query that is a page's title gets the page's lead as its snippet."""

import pytest

from catalog.content import Block
from tests.support.searching import Library, page

LEAD = "Residents of a controlled zone pay 60 pounds a year."


@pytest.fixture(scope="module")
def library(module_engine):
    def article(name, title):
        contact = {"heading": "Contact", "anchor": "contact"}
        blocks = [Block(name, "h1", name), Block("3 May 2021", heading=name), Block(LEAD, heading=name)]
        blocks += [Block("Contact", "h2", **contact), Block(f"Ask our team about {name}.", **contact)]
        return page(name, *blocks, title=title)

    pages = [
        article("Parking permits", "Parking permits – Council"),
        article("Report a pothole", "Town: Report a pothole"),
    ]
    return Library(module_engine, council=pages)


@pytest.mark.parametrize("query", ["parking permits", "Parking permit", '"parking permits"', "report a pothole"])
def test_the_title_gets_the_lead(library, query):
    (hit,) = library.search(query).hits
    assert (hit.snippet, hit.section, hit.link) == (LEAD, "", hit.url)


@pytest.mark.parametrize("query", ["permits", "parking permits team"])
def test_other_words_get_their_passage(library, query):
    (hit,) = library.search(query).hits
    assert hit.section == "Contact" and "Ask our" in hit.snippet
