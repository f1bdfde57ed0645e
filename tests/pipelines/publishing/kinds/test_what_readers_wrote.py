"""Comments and talk pages, and the controls that stand amid an article."""

import pytest

from catalog.index.documents import to_document
from catalog.index.quoting import as_shown
from tests.support.modelled import framed, lines, modelled
from tests.support.pages import prose
from tests.support.searching import BASE, Library

FORM = (
    "<div><h2>Leave a reply</h2><form><p>Your address will not be published.</p>"
    "<p><label>Name</label><input></p><p><label>Message</label><textarea></textarea></p></form></div>"
)
SAID = "My wombat liked the marmalade, and the marmalade liked my wombat."
THREADS = {
    "named": f'<div id="comments"><ol><li id="c7"><p>Ann, 3 May 2021</p><p>{SAID}</p></li></ol>{FORM}</div>',
    "named in German": f'<section class="kommentare"><p>Ann am 3.5.2021</p><p>{SAID}</p></section>',
    "beside a form": f'<div class="x"><div><p>Ann, 3 May 2021 at 10:15</p><p>{SAID}</p></div>{FORM}</div>',
    "articles in the article": f"<section><article><p>Ann, 2021-05-03 10:15</p><p>{SAID}</p></article></section>",
}


def post(n, below=f'<div id="comments">{FORM}</div>', text=""):
    return framed(f"Post {n}", f"<article><h1>Post {n}</h1><div><p>{prose(n, 60)} {text}</p></div>{below}</article>")


def posts(below):
    return {str(n): post(n) for n in range(1, 10)} | {"0": post(0, below)}


def wiki_page(name, text, tab):
    edit = '<span>[<a href="/edit">edit</a>]</span>'
    jumps = '<div><a href="#nav">Jump to navigation</a></div>'
    return framed(
        f"{name} - Wiki", f"<h1>{name}</h1>{jumps}<p>{text}</p><h2>On {name}{edit}</h2><p>{prose(name)}</p>", tab
    )


def wiki():
    site = {
        f"Topic_{n}": wiki_page(f"Topic {n}", prose(n), f'<a href="/Diskussion:Topic_{n}">Diskussion</a>')
        for n in range(10)
    }
    site["Diskussion:Topic_1"] = wiki_page("Diskussion:Topic 1", "Is topic 1 right?", '<a href="/Topic_1">Seite</a>')
    site["Review:Topic_2"] = wiki_page("Review: Topic 2", '<a href="/Topic_2">It</a> is a fine book.', "")
    site["?title=Old_name&redirect=no"] = framed(
        "Old name - Wiki", '<h1>Old name</h1><p>Redirect to:</p><p><a href="/Topic_3">Topic 3</a></p>'
    )
    site["Visit"] = framed(
        "Visit - Wiki", '<h1>Visit</h1><p>Closed on Mondays</p><p><a href="/Topic_3">Topic 3</a></p>'
    )
    site["Topic_4"] = wiki_page("Topic 4", 'It follows <a href="/Topic_3">Old name</a>.', "")
    return site


@pytest.mark.parametrize("shape", THREADS)
def test_comments_are_set_apart(shape):
    page = modelled(posts(THREADS[shape]))["0"]
    assert SAID in [block.text for block in page.comments] and lines(page) == ["Post 0", prose(0, 60)]


@pytest.mark.parametrize(
    "below",
    [
        f'<div id="comments"><h2>Comments in code</h2><p>{SAID}</p></div>',
        f'<section id="discussion"><h2>Discussion</h2><p>{SAID}</p></section>',
        f"<section><article><p>3 May 2021</p><p>{SAID}</p></article></section>",
    ],
)
def test_a_section_of_the_article_is_no_comment(below):
    assert SAID in lines(modelled(posts(below))["0"])


def test_a_comment_is_found_after_an_article_and_shown(engine):
    site = posts(THREADS["named"]) | {"1": post(1, text="We stock marmalade.")}
    library = Library(engine, blog=list(modelled(site).values()))
    assert library.ranked("marmalade") == ["1", "0"]
    (hit,) = library.search("wombat").hits
    assert "<mark>wombat</mark> liked" in hit.snippet and hit.link.startswith(BASE + "0#c7")
    assert len(library.found('"will not be published"')) == 1


def test_a_comment_that_must_not_be_quoted_is_not():
    page = modelled(posts(THREADS["named"].replace("<ol>", "<ol data-nosnippet>")))["0"]
    document = to_document(page)
    assert SAID in document["comments"] and "wombat" not in as_shown(document).get("comments", "")


def test_controls_amid_an_article_are_template():
    page = modelled(wiki())["Topic_5"]
    assert lines(page) == ["Topic 5", prose(5), "On Topic 5", prose("Topic 5")]
    assert page.content.blocks[-1].heading == "On Topic 5"


def test_a_page_that_is_wholly_in_a_form_keeps_its_text():
    site = {str(n): f"<form><h1>Post {n}</h1><p>{prose(n)}</p></form>" for n in range(10)}
    assert lines(modelled(site)["3"]) == ["Post 3", prose(3)]


def test_a_talk_page_is_known_by_the_tab_that_leads_to_it():
    kinds = {path: page.kind for path, page in modelled(wiki()).items() if page.kind}
    assert kinds == {"Diskussion:Topic_1": "talk page"}


def test_a_redirect_stub_is_folded_into_its_target_and_a_short_page_is_not():
    pages = modelled(wiki())
    assert [copy.reason for copy in pages["Topic_3"].copies] == ["a redirect stub"]
    assert "Visit" in pages and not any("redirect=no" in path for path in pages)
