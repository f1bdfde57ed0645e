import pytest

from catalog.content import Block, Content
from pipelines.publishing.model.copies.exact import Copies
from sites.site import Site
from sites.urls.identity import Identity
from tests.support.pages import prose

HOST = "http://example.org"
MENU = " ".join(f"menu{n}" for n in range(200))
key_of = Identity(Site(start=HOST)).key


def page(*texts, canonical="", title="Zoo", type="html"):
    return Content(type, title, blocks=[Block(text) for text in texts], canonical=canonical and HOST + canonical)


def observed(pages, redirects=None):
    contents = {key_of(HOST + path): content for path, content in pages.items()}
    moved = {key_of(HOST + old): key_of(HOST + new) for old, new in (redirects or {}).items()}
    copies = Copies(lambda url: key if (key := moved.get(key_of(url), key_of(url))) in contents else None, key_of)
    for path, content in pages.items():
        copies.observe(key_of(HOST + path), HOST + path, content)
    return copies, copies.folds(contents.__getitem__)


def folded(pages, redirects=None):
    """From loser to winner, which must be the same in either order."""
    paths = {key_of(HOST + path): path for path in pages}
    (_, folds), (_, backwards) = observed(pages, redirects), observed(dict(reversed(pages.items())), redirects)
    assert folds == backwards
    return {paths[key]: paths[fold.winner] for key, fold in folds.items()}


def test_exact_copies_fold_into_the_shortest_url():
    assert folded(dict.fromkeys(["/copy", "/b", "/a"], page("quokka"))) == {"/copy": "/a", "/b": "/a"}


def test_the_canonical_page_beats_a_shorter_copy():
    assert folded({"/a": page("quokka"), "/longer": page("quokka", canonical="/longer")}) == {"/a": "/longer"}


def test_among_urls_of_one_length_the_folder_of_the_pages_language_wins():
    english = page("This is the page that has not been translated, and it will not be for a while.")
    assert folded(dict.fromkeys(["/da/a", "/en/a", "/fr/a"], english)) == {"/da/a": "/en/a", "/fr/a": "/en/a"}


def test_another_type_another_title_and_no_text_are_no_copies():
    pages = {"/a": page("quokka"), "/b": page("quokka", type="pdf"), "/c": page("quokka", title="Park")}
    assert folded(pages | {"/scan1": page(type="pdf"), "/scan2": page(type="pdf")}) == {}


@pytest.mark.parametrize("path", ["/print/a", "/a?view=short", "/a/amp", "/b"])
def test_a_version_with_slightly_other_text_folds(path):
    pages = {"/a": page(MENU, "The quokka"), path: page("The quokka, in brief", canonical="/a", title="Print: Zoo")}
    assert folded(pages) == {path: "/a"}


def test_chains_end_at_their_last_page_and_loops_at_the_shortest_url():
    chain = {"/a": page("x y 1", canonical="/bb"), "/bb": page("x y 2", canonical="/ccc"), "/ccc": page("x y 3")}
    assert folded(chain) == {"/a": "/ccc", "/bb": "/ccc"}
    assert folded(chain | {"/ccc": page("x y 3", canonical="/a")}) == {"/bb": "/a", "/ccc": "/a"}


def test_a_dead_target_is_ignored_and_a_redirect_is_followed():
    pages = {"/a": page("quokka here", canonical="/old"), "/new": page("quokka there")}
    assert folded(pages) == {}
    assert folded(pages, {"/old": "/new"}) == {"/a": "/new"}


@pytest.mark.parametrize(
    ("target", "paths"),
    [
        ("/", ["/a"]),
        ("/", ["/?id=7"]),
        ("/docs/index.html", ["/docs/a.html"]),
        ("/news", ["/news?page=2"]),
        ("/news-1.html", ["/news-page2.html"]),
        ("/welcome.html", [f"/{n}.html" for n in range(5)]),
    ],
)
def test_pages_with_words_of_their_own_survive_a_mistaken_link(target, paths):
    pages = {path: page(MENU, f"animal{n}", canonical=target) for n, path in enumerate([target, *paths])}
    assert folded(pages | {"/true-copy": page(MENU, "animal0", canonical=target)}) == {"/true-copy": target}


def test_posts_survive_naming_a_home_page_that_shows_them_all():
    posts = {f"/{n}": " ".join(f"post{n}word{m}" for m in range(20)) for n in range(3)}
    pages = {path: page(MENU, text, canonical="/") for path, text in posts.items()}
    home = page(MENU, *posts.values(), canonical="/")
    assert folded(pages | {"/": home, "/start": page(*posts.values(), MENU, canonical="/")}) == {"/start": "/"}


def test_a_scanners_stamp_makes_no_copies_but_a_text_with_one_picture_does():
    def partly_read(text):
        return Content("pdf", blocks=[Block(text)], note="Pictures that may hold text fill 1 of its 2 pages.")

    assert folded(dict.fromkeys(["/a.pdf", "/b.pdf"], partly_read("Scanned with PocketScan"))) == {}
    assert folded(dict.fromkeys(["/a.pdf", "/b.pdf"], partly_read(prose(1, 60)))) == {"/b.pdf": "/a.pdf"}


def test_other_content_or_another_title_is_not_believed():
    assert folded({"/a": page("quokka"), "/b": page("narwhal", canonical="/a")}) == {}
    assert folded({"/a": page(MENU, title="Pump X1"), "/b": page(MENU, title="Pump X2", canonical="/a")}) == {}


@pytest.mark.parametrize(
    ("seen", "canonical", "shown"),
    [
        ("/d/", "/d/index.html", "/d/index.html"),
        ("/d/", "/d/?utm_source=echo", "/d/"),
        ("/d/", "/moved", "/d/"),
        ("/d/", "/dead", "/d/"),
        ("/d/;jsessionid=1", "", "/d/"),
    ],
)
def test_the_url_shown(seen, canonical, shown):
    copies, _ = observed({seen: page("quokka", canonical=canonical)}, {"/moved": "/d/"})
    assert copies.shown_url(key_of(HOST + seen)) == HOST + shown
