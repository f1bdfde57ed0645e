import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.content import Block, Content
from pipelines.publishing.model.copies.near_duplicates import MAX_COMPARISONS, NearDuplicates

ARTICLE = [f"Paragraph {n} tells how the pump is cleaned and oiled." for n in range(30)]


def page(*texts, title="Pump", type="html", **fields):
    return Content(type, title, blocks=[Block(text) for text in texts], **fields)


def folded(pages, canonical=(), load=None):
    near = NearDuplicates()
    for path, content in pages.items():
        near.add(path, "http://example.org" + path, content, path in canonical)
    return {key: fold.winner for key, fold in near.folds(load or pages.__getitem__).items()}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Generated 2025-03-01 10:00:01", "Generated 2025-03-02 11:12:13"),
        ("Page generated at 10:00:01 by the server", "Page generated at 10:00:07 by the server"),
        ("Last updated: March 3, 2025", "Last updated: 14 April 2025"),
        ("Mon, 03 Mar 2025 10:00:01 GMT", "Tue, 04 Mar 2025 09:00:00 GMT"),
        ("2025-03-01T10:00:01Z", "2025-03-01T10:00:02Z"),
        ("You are visitor number 1,041.", "You are visitor number 1,042."),
        ("By Ana | 17 views", "By Ana | 18 views"),
        ("This page has been accessed 5 times.", "This page has been accessed 6 times."),
        ("Rendered in 0.021 seconds", "Rendered in 0.3 seconds"),
        ("Served by web01 at 10:22:01", "Served by web03 at 10:25:44"),
        ("Page generation time: 0.02s on node-1", "Page generation time: 0.31s on node-2"),
        ("Print this page", "Printer-friendly version"),
        ("Oil it.", "Oil it. Printed on 3/1/2025"),
        ("Oil it. Ask the workshop.", "Oil it."),
        ("Oil it.", "Oil it. The pump."),
    ],
)
def test_passing_differences_fold(one, other):
    assert folded({"/copy": page(*ARTICLE, other), "/a": page(*ARTICLE, one)}) == {"/copy": "/a"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Model XR-200", "Model XR-300"),
        ("Updated 1.2.3", "Updated 1.2.4"),
        ("Updated price: 30", "Updated price: 40"),
        ("Ask Ana", "Ask Bo"),
        ("We meet on 3 March 2025 at 10:00", "We meet on 4 March 2025 at 10:00"),
        ("2025-03-01", "2025-03-02"),
        ("Room for 120 visitors", "Room for 80 visitors"),
        ("It is not safe", "It is safe"),
        ("From 5 to 7", "From 7 to 5"),
        ("-5", "5"),
        ("Written in C++", "Written in C"),
        ("Oil it.", "Oil it. Quokka."),
    ],
)
def test_differences_that_matter_do_not_fold(one, other):
    assert folded({"/a": page(*ARTICLE, one), "/copy": page(*ARTICLE, other)}) == {}


def test_titles_types_and_descriptions_matter_but_a_print_label_does_not():
    pages = {
        "/a": page(*ARTICLE),
        "/title": page(*ARTICLE, title="Pump 2"),
        "/type": page(*ARTICLE, type="pdf"),
        "/about": page(*ARTICLE, description="Quokka"),
        "/print": page(*ARTICLE, title="Pump (print version)"),
    }
    assert folded(pages) == {"/print": "/a"}


def test_clock_readings_in_numbers_are_data():
    logs = {f"/{day}": page(*(f"2025-03-0{day} 10:00:0{n} started" for n in range(5))) for day in (1, 2)}
    assert folded(logs) == {}


def test_order_matters_except_between_sorted_views_of_one_list():
    rows = ["Ana", "Bo", "Cy"]
    pages = {"/l": page(*rows), "/l?sort=name&dir=desc": page(*rows[::-1]), "/rota": page("Bo", "Ana", "Cy")}
    assert folded(pages) == {"/l?sort=name&dir=desc": "/l"}


@given(st.permutations(["/a", "/b", "/cc", "/canonical"]))
def test_the_winner_does_not_depend_on_the_order(paths):
    pages = {path: page("Quokka", f"Views: {n}") for n, path in enumerate(paths)}
    assert set(folded(pages).values()) == {"/a"}
    assert set(folded(pages, ["/canonical"]).values()) == {"/canonical"}


def test_look_alikes_are_read_a_bounded_number_of_times():
    pages = {f"/{n}": page(*ARTICLE[:3], f"Model {n}") for n in range(500)}
    pages["/499-again"] = page(*ARTICLE[:3], "Model 499", "Views: 3")
    reads = []
    assert folded(pages, load=lambda key: reads.append(key) or pages[key]) == {"/499-again": "/499"}
    assert len(reads) <= (1 + MAX_COMPARISONS) * len(pages)
