import pytest
from playwright.sync_api import expect

from tests.support.browser import serious_violations
from tests.support.meaning import BASE, Town, services
from tests.support.serving import serving
from tests.support.widget import search, titles

QUESTION, ANSWER = "when does the library open?", "The <b>Central</b> Library opens at 9am on weekdays."


@pytest.fixture(scope="module")
def server(tmp_path_factory, module_engine):
    town = Town(tmp_path_factory.mktemp("town"), module_engine)
    town.tables["insight"] = {"query_log": False}
    town.publish(services(library=("Library hours", f"Lending is free. {ANSWER}")))
    town.embed()

    def set_web(**keys):
        town.tables["web"] = keys
        town.save()

    with serving(town) as process:
        process.owner, process.set_web = town, set_web
        yield process


def has_the_answer(tab):
    answer = tab.get_by_role("figure", name="Answer")
    expect(answer.locator("blockquote")).to_have_text(ANSWER, timeout=30_000)
    expect(answer.get_by_role("link", name="Library hours")).to_have_attribute("href", BASE + "library")


def test_the_results_page_quotes_the_answer_as_text(tab, server):
    tab.goto(f"{server.url}/search?q={QUESTION}")
    has_the_answer(tab)
    assert serious_violations(tab) == []


def test_the_widget_does_too_and_says_when_meaning_found_a_page(tab, embed):
    embed('data-mode="inline"')
    search(tab, QUESTION)
    has_the_answer(tab)
    search(tab, "rodent infestation")
    expect(titles(tab)).to_have_text(["Pest control"])
    expect(tab.locator(".notice")).to_contain_text("close in meaning")
    expect(tab.get_by_role("figure")).to_have_count(0)
