"""Titles that were left in a file's properties, and the name of a download."""

import pytest

from catalog.index.documents import to_document
from catalog.index.page import Page
from pipelines.extractors import extract
from pipelines.extractors.base import Source
from pipelines.publishing.titles import title_of
from tests.support.documents import read, site
from tests.support.pdfs import lines, pdf

BODY = ["The keepers give fresh water twice a day, and clean the pens in March."] * 8


def title(declared, heading):
    drawn = lines("Riverside Park", size=15, top=770) + lines(heading, size=22) + lines(*BODY, top=700)
    return title_of("http://127.0.0.1/a.pdf", read(pdf(drawn, info=f"/Title ({declared})")), [])


@pytest.mark.parametrize(
    ("declared", "heading"),
    [
        ("YB_final_v3.indb", "Quokka yearbook"),
        ("Yearbook A4_Layout 1", "Quokka yearbook"),
        ("yearbook.xyz", "Quokka yearbook"),
        ("Letterhead with logo", "Quokka yearbook"),
        ("Crystal Reports ActiveX Designer", "Quokka yearbook"),
        ("Annual report 2019", "Annual report 2021"),
        ("Newsletter 14", "Newsletter no. 15"),
        ("Gemeindebrief Januar 2021", "Gemeindebrief Juni 2021"),
    ],
)
def test_a_title_that_the_document_belies_gives_way_to_its_heading(declared, heading):
    assert title(declared, heading) == heading


@pytest.mark.parametrize(
    ("declared", "heading"),
    [
        ("A handbook for keepers", "Daily work"),
        ("Annual report 2020-2021", "Annual report 2021"),
        ("Annual report 2021", "Annual report"),
        ("ISO 9001 manual", "Quality manual 2024"),
        ("Minutes, 3 June 2021", "Minutes no. 7, June 2021"),
        ("Node.js", "Learning Node.js"),
    ],
)
def test_a_title_that_fits_stays(declared, heading):
    assert title(declared, heading) == declared


@pytest.mark.parametrize("name", ["Feeding rota.pdf", "Feeding%20rota.pdf", "C:\\uploads\\Feeding rota.pdf"])
def test_the_name_of_a_download_is_a_title_and_is_searched(name):
    url = "http://127.0.0.1/get.php?id=7"
    content = extract(Source(url, pdf(lines("leaves")), file_name=name), site())
    assert title_of(url, content, ["Download"]) == "Feeding rota.pdf"
    page = Page(key="k", site="s", url=url, title="Other", content=content)
    assert "Feeding rota" in to_document(page)["file_name"]
