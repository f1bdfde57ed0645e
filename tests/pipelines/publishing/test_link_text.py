"""What other pages call a page, and the title that follows from it."""

import pytest

from catalog.content import Block, Content, Link
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.link_text import MAX_TEXTS, Inbound, LinkTexts
from pipelines.publishing.titles import MAX_TITLE, title_of

TEXT, MENU = 0, 1


def gather(pages):
    """`pages` holds each page's key with its links as (target, text, block)."""
    targets = {url.lower() for _, links in pages for url, *_ in links}
    with Tables() as tables:
        gathered = LinkTexts(tables, str.lower)
        for key, links in pages:
            gathered.add(key, [Link(url, text, block=block) for url, text, block in links], {MENU}, {key})
        for key in targets:
            gathered.gather(key, [key])
        return {key: gathered.of([key]) for key in targets}


def test_texts_are_distinct_and_the_most_used_comes_first():
    gathered = gather(
        [
            ("a", [("t", "Fees", TEXT), ("T", "Fees", TEXT), ("t", "Charges", TEXT)]),
            ("b", [("t", "Fees", TEXT), ("t", "fees »", TEXT), ("t", "Click here", TEXT), ("t", "12", TEXT)]),
            ("c", [("t", "About money", MENU)]),
            ("t", [("t", "Myself", TEXT)]),
        ]
    )
    assert gathered["t"] == Inbound(["Fees", "Charges", "About money"], 2)


def test_a_text_that_leads_everywhere_describes_nothing():
    gathered = gather([(str(n), [(str(n + 1), "Weiter", MENU), (str(n + 1), f"Part {n}", MENU)]) for n in range(20)])
    assert gathered["1"].texts == ["Part 0"]


def test_one_more_link_seldom_changes_the_count():
    counts = [gather([(str(n), [("t", "", TEXT)]) for n in range(pages)])["t"].count for pages in (1, 40, 41, 70)]
    assert counts == [1, 32, 32, 64]


def test_many_texts_are_bounded_and_the_same_in_any_order():
    pages = [(str(n), [("t", f"Name {n % 1500}", TEXT)]) for n in range(1700)]
    inbound = gather(pages)["t"]
    assert inbound == gather(pages[::-1])["t"] and len(inbound.texts) == MAX_TEXTS


HEADED = [Block("Acme", "h1", linked=4), Block("Menu", "h3"), Block("Heading", "h1")]


@pytest.mark.parametrize(
    ("content", "link_texts", "expected"),
    [
        (Content("pdf", title="Declared", blocks=HEADED), ["Linked"], "Declared"),
        (Content("pdf", blocks=HEADED), ["https://example.org/a", "a.pdf", "Report (PDF, 1.2 MB)"], "Report"),
        (Content("docx", blocks=[Block("text"), Block("Heading", "h2")]), ["[PDF]"], "Heading"),
        (Content("html", title="Untitled Document", blocks=HEADED), ["Linked"], "Heading"),
        (Content("html", blocks=[Block("text")]), ["Linked"], "Linked"),
        (Content("pdf"), [], "my report.pdf"),
    ],
)
def test_sources_of_a_title_in_order(content, link_texts, expected):
    assert title_of("https://example.org/files/my%20report.pdf?v=2", content, link_texts) == expected


@pytest.mark.parametrize("prompt", ["Download (PDF, 2 MB)", "Click here to view the file.", "[PDF] 1,2 Mo", "hier"])
def test_a_link_that_only_prompts_is_no_title(prompt):
    assert title_of("https://example.org/a.pdf", Content("pdf"), [prompt, "Open day"]) == "Open day"


def test_a_title_is_never_empty_nor_long():
    assert title_of("https://example.org/", Content("html"), []) == "example.org"
    for long in ("word " * 100, "字" * 500):
        title = title_of("https://example.org/", Content("html", title=long), [])
        assert MAX_TITLE - 10 < len(title) <= MAX_TITLE and title.endswith("…")
