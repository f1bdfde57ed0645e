"""Versions of one manual, and pages that share a title."""

import pytest

from catalog.content import Block, Content
from tests.support.modelled import framed, modelled
from tests.support.pages import prose
from tests.support.searching import Library


def manual(*folders, names=("setup", "use")):
    return {
        f"docs/{folder}{name}.html": framed(name, f"<h1>{name}</h1><p>{prose(name)}</p><p>{prose(folder, 4)}</p>")
        for folder in folders
        for name in names
    }


def titles(site, later=None):
    return {path: page.title for path, page in modelled(site, later).items()}


def leaflet(title, *texts):
    return Content("pdf", title=title, blocks=[Block(text) for text in texts])


@pytest.mark.parametrize(
    "newest_first",
    [
        ("latest/", "v3.12/", "v3.9/"),
        ("stable/", "latest/", "2.0/", "dev/"),
        ("", "1.10.x/", "1.9.x/"),
        ("guide-2.0/", "guide-1.4/", "guide-3.0-beta1/"),
    ],
)
def test_versions_rank_by_age(newest_first):
    pages = modelled(manual(*sorted(newest_first)))
    standings = [pages[f"docs/{folder}setup.html"].standing for folder in newest_first]
    assert standings[0] == 1 and standings == sorted(set(standings), reverse=True)


def test_the_newest_version_is_first_and_the_others_say_which_they_are(engine):
    library = Library(engine, docs=list(modelled(manual("v3.9/", "v3.12/", "latest/")).values()))
    assert [hit.title for hit in library.search("setup").hits] == ["setup", "setup (v3.12)", "setup (v3.9)"]
    assert library.ranked("setup v3.9") == ["docs/v3.9/setup.html"]


def test_of_a_page_that_never_changed_the_newest_stays():
    same = framed("Licence", f"<p>{prose(1)}</p>")
    pages = modelled(manual("1.0/", "latest/") | {"docs/1.0/licence.html": same, "docs/latest/licence.html": same})
    assert [path for path in pages if "licence" in path] == ["docs/latest/licence.html"]


def test_years_and_numbered_chapters_are_no_versions():
    paths = [f"{folder}/{name}" for folder in ("2023", "2024", "1.1", "1.2") for name in ("a.html", "b.html")]
    pages = modelled({path: framed(path, f"<p>{prose(path)}</p>") for path in paths})
    assert {page.standing for page in pages.values()} == {1}


@pytest.mark.parametrize("markup", ["<h1>Feeding {}</h1>", "<h1>Park</h1><h2>Feeding {}</h2>"])
def test_a_title_on_every_page_gains_the_heading(markup):
    site = {str(n): framed("Park", markup.format(n) + f"<p>{prose(n)}</p>") for n in range(7)}
    later = {"6": site.pop("6")}
    assert titles(site, later) == {str(n): f"Feeding {n} – Park" for n in range(7)}


def test_without_a_heading_link_text_or_the_url_tells_pages_apart():
    site = {f"show.php?id={n}": framed("Shop", f"<p>{prose(n)}</p>") for n in range(3)}
    site[""] = framed("Welcome", f'<p>{prose("")} <a href="/show.php?id=0">Brass kettle</a></p>')
    assert list(titles(site).values()) == ["Brass kettle – Shop", "Shop (id=1)", "Shop (id=2)", "Welcome"]


def test_two_pages_on_one_subject_keep_their_title():
    site = {f"{n}/forms.html": framed("Forms", f"<h1>Forms</h1><h2>{n}s</h2><p>{prose(n)}</p>") for n in ("ref", "faq")}
    assert list(titles(site).values()) == ["Forms (ref)", "Forms (faq)"]


def test_documents_lose_a_shared_title_that_no_reader_sees():
    site = {f"{n}.pdf": leaflet("Letterhead", prose(n)) for n in "ab"}
    site |= {f"{n}.pdf": leaflet("Minutes", "Minutes of the board", prose(n)) for n in "cd"}
    site[""] = framed("Files", "".join(f'<p>See <a href="/{n}.pdf">Paper {n}</a></p>' for n in "abcd"))
    assert list(titles(site).values())[:4] == ["Paper a", "Paper b", "Paper c – Minutes", "Paper d – Minutes"]
