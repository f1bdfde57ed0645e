from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from catalog.search.query.parser import parse
from catalog.search.query.syntax import And, Not, Or, Phrase, Word
from tests.support.serving import bearer
from webui.visitor.advanced import FIELDS, compose, fields_of


def test_the_form_writes_the_query(client):
    reply = client.get("/advanced?all=hay&phrase=each+quokka&any=tapir,+OR&none=wombat&title=plan&filetype=pdf&after=")
    query = 'hay "each quokka" tapir OR "OR" -wombat intitle:plan filetype:pdf'
    assert parse_qs(urlsplit(reply.location).query) == {"q": [query]}
    assert "Feeding plan" in client.get(reply.location + "&as_typed=1").text
    assert "Fill in at least one field." in client.get("/advanced?all=+").text


@pytest.mark.parametrize(
    ("form", "query"),
    [
        ({"all": "merge site:gitdoc -svn"}, "merge site:gitdoc -svn"),
        ({"phrase": "“annual leave”"}, '"annual leave"'),
        ({"phrase": "„bezahlter Urlaub“ ", "none": "„krank sein“, -Kur"}, '"bezahlter Urlaub" -„krank sein“ -Kur'),
        ({"all": 'a "b', "none": "c) site:d"}, "a b -(c) -site:d"),
        ({"all": "a OR", "any": "b; c"}, 'a "OR" b OR c'),
        ({"title": "«a b» -c"}, "intitle:«a b» -intitle:c"),
    ],
)
def test_each_field_is_read_as_the_search_box_reads_it(form, query):
    assert compose(form) == query


def meaning(node):
    """A tree without the places of its words, or the order of what must all hold."""
    match node:
        case And(children) | Or(children):
            return type(node), frozenset(map(meaning, children))
        case Not(child):
            return Not, meaning(child)
        case Word():
            return node.text, node.required, node.in_title, node.prefix
        case Phrase(words, slop, in_title):
            return tuple(word.text for word in words), slop, in_title
    return node


TERMS = ["a", "+b", "c*", "-d", '"e f"', "„g h“~2", "intitle:i", "-intitle:j", "site:k", "filetype:pdf", "after:2020"]
QUERIES = st.lists(st.sampled_from([*TERMS, "l OR m", "-(n o)", "(p q) OR r", "NOT s"]), min_size=2, unique=True)


@given(QUERIES.map(" ".join))
def test_a_query_comes_back_from_the_form_with_its_meaning(query):
    assert meaning(parse(compose(fields_of(query))).tree) == meaning(parse(query).tree)


@given(st.dictionaries(st.sampled_from(FIELDS), st.text('ab "“-:()OR,\n', max_size=12)))
def test_nothing_in_a_field_reaches_into_the_next(form):
    tree = parse(compose(form | {"filetype": "pdf"})).tree
    assert (tree.children[-1] if isinstance(tree, And) else tree) == parse("filetype:pdf").tree


def test_only_the_visitors_own_sites_are_offered(client):
    assert "staff" not in client.get("/advanced").text
    assert "staff" in client.get("/advanced", headers=bearer("staff")).text


def test_the_form_starts_from_the_search_that_the_visitor_came_with(tab, server):
    tab.goto(f"{server.url}/search?q=quokka -wombat after:2021-03-04&site=zoo")
    tab.get_by_role("link", name="Advanced search").click()
    for label, value in [("All of", "quokka"), ("None of", "wombat"), ("on or after", "2021-03-04"), ("Site", "zoo")]:
        expect(tab.locator(".advanced label", has_text=label).locator("input, select")).to_have_value(value)
    tab.get_by_label("None of these words").fill("„and tapir“")
    tab.keyboard.press("Enter")
    expect(tab.locator(".hit-title a")).to_have_text(["Quokka"])

    tab.goto(f"{server.url}/advanced?q=quokka&site=zoo")
    tab.locator("[name=site]").last.select_option("shop")
    tab.get_by_label("All of these words").press("Enter")
    expect(tab.locator(".hit-title a")).to_have_text(["Plush toy"])
