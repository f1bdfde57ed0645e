"""A long manual, really crawled: the browser must end up where the words are."""

import contextlib

import pytest
from playwright.sync_api import expect

from tests.conftest import scratch_engine
from tests.support.installation import Installation
from tests.support.serving import serving
from tests.support.web import WebSite, page


def filler(topic):
    return "".join(f"<p>Remark {number} on {topic} says little that is new to anyone.</p>" for number in range(80))


@pytest.fixture(scope="module")
def manual(engine_url, tmp_path_factory):
    recovery = '<h2 id="floods">Recovering from floods</h2><p>Dry the hay.</p>'
    terms = "<dl><dt>zoo.autogate</dt><dd>Opens the gate at dawn, if it is set.</dd></dl>"
    settings = f'<h2 id="keys">Keys</h2><p>See zoo.autogate below.</p>{filler("keys")}{terms}{filler("locks")}'
    with contextlib.closing(WebSite()) as web, scratch_engine(engine_url) as engine:
        web.add(
            {
                "/care": page(f"{filler('care')}{recovery}{filler('hay')}<h2>Night walks</h2>{filler('owls')}", "Care"),
                "/settings": page(settings + recovery, "Settings"),
            }
        )
        owner = Installation(tmp_path_factory.mktemp("manual"), engine)
        owner.tables["insight"] = {"query_log": False}
        owner.site(web)
        owner.crawl()
        with serving(owner) as process:
            yield process.url


@pytest.mark.parametrize("heading", ["Recovering from floods", "Night walks"])
def test_a_suggested_heading_is_one_row_that_names_its_page_and_leads_to_its_section(tab, manual, heading):
    tab.goto(manual)
    tab.get_by_role("combobox").fill(heading[:-3])
    row = tab.get_by_role("option", name=heading).filter(has=tab.locator("small"))
    expect(row).to_have_count(1)
    title = row.locator("small").inner_text()
    row.click()
    expect(tab).to_have_title(title)
    expect(tab.get_by_role("heading", name=heading)).to_be_in_viewport()


def test_the_link_to_a_section_shows_the_term_far_below_its_anchor(tab, manual):
    tab.goto(f"{manual}/search?q=zoo.autogate")
    tab.get_by_role("link", name="Keys").click()
    expect(tab.locator("dt")).to_be_in_viewport()


def test_a_corrected_search_can_be_followed(tab, manual):
    tab.goto(f"{manual}/search?q=nigth walks")
    feed = tab.get_by_role("link", name="Follow this search").get_attribute("href")
    assert "<title>Care</title>" in tab.request.get(manual + feed).text()
