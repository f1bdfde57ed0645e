"""The template of a site is learned from its pages."""

import random

import pytest

from catalog.content import Block, Content
from pipelines.publishing.model.template import Sample, Template, learn_layout, sample, titles_of
from tests.support.pages import prose, read

HOST = "https://example.org"
PHONE = "Call us on 555 0100 on any working day"
COOKIES = "We use cookies to count visits."
PARAMETER = "The seconds to wait for a reply before giving up."


def links(*names, tag="li"):
    return "".join(f'<{tag}><a href="/{name}">{name}</a></{tag}>' for name in names)


MENU = f"<ul>{links('Services', 'People', 'Contact')}</ul>"


def article(seed):
    return f"<h1>Topic {seed}</h1><p>{prose(seed)}</p><p>{prose(f'{seed}b')}</p>"


def own_text(seed):
    return [f"Topic {seed}", prose(seed), prose(f"{seed}b")]


def paths(count):
    return ["/", *(f"/page-{n}" for n in range(1, count))]


def split_all(pages):
    contents = {path: read(markup, url=HOST + path) for path, markup in pages.items()}
    chosen = Sample()
    for path in (path for path, content in contents.items() if titles_of(content)):
        chosen.offer(path, HOST + path)
    titles = {title for content in contents.values() for title in titles_of(content)}
    template = Template(learn_layout(chosen.pages(contents.get), titles), titles)
    return {path: template.split(path, HOST + path, content) for path, content in contents.items()}


def kept(pages):
    return {path: [block.text for block in split.kept] for path, split in split_all(pages).items()}


def blog(path):
    """Its ids, classes, contents and neighbours differ on every page."""
    name = path.strip("/")
    return f"""
        <body class="page {name}"><div class="site slug-{name}" id="top-{name}">
        <div class="bar"><div class="logo"><a href="/">Acme</a></div>{MENU}</div>
        <div class="row"><div class="col col-9"><div id="p-{name}" class="post p-{name}">{article(path)}</div></div>
        <div class="col col-3"><h3>Nearby</h3><ul>{links(*(f"{name} part {n}" for n in range(3)))}</ul></div></div>
        <div class="end">{PHONE}</div></div><div class="x7"><p>{COOKIES}</p><button>Agree</button></div>"""


LAYOUTS = {
    "blog": blog,
    "tables": lambda path: f"<table><tr><td>{MENU}<td>{article(path)}<tr><td>{PHONE}</table>",
    "bare divs": lambda path: f"<div><div>{MENU}</div><div>{article(path)}</div><div>{PHONE}</div></div>",
    "flat": lambda path: f"<p>Acme Ltd</p>{links('People', 'Contact', tag='p')}{article(path)}<hr>{PHONE}",
    "form": lambda path: f"<form><div id=a>{MENU}</div><div id=b>{article(path)}</div><div id=c>{PHONE}</div></form>",
    "landmarks": lambda path: (
        f"<header>{MENU}</header><main><nav>{links(path + ' up')}</nav>{article(path)}</main><footer>{PHONE}</footer>"
    ),
}


@pytest.mark.parametrize("count", [3, 8, 40])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_own_text_is_kept_and_the_footer_is_found_once(layout, count):
    splits = split_all({path: LAYOUTS[layout](path) for path in paths(count)})
    for path, split in splits.items():
        assert [block.text for block in split.kept] == own_text(path)
    assert [path for path, split in splits.items() if PHONE in split.template_text] == ["/"]


def test_sidebars_of_one_section_and_footers_of_one_language():
    pages = {}
    for language in ("en", "de", "fr"):
        for section in ("library", "sport", "plain"):
            side = f"<div class={section}><p>Ask the {section} desk ({language})</p></div>" * (section != "plain")
            for n in range(4):
                path = f"/{language}/{section}/{n}"
                pages[path] = f"<html lang={language}>{side}<div id=text>{article(path)}</div><p>Imprint {language}</p>"
    assert kept(pages) == {path: own_text(path) for path in pages}


def test_a_notice_that_the_front_page_lacks():
    pages = {path: f"<div>{PHONE}</div>{article(path)}<div class=cookie-bar>{COOKIES}</div>" for path in paths(9)}
    assert kept(pages | {"/": article("/")}) == {path: own_text(path) for path in pages}


@pytest.mark.parametrize("others", [1, 30])
@pytest.mark.parametrize("frame", ["{}", MENU + "<div id=text>{}</div>"])
@pytest.mark.parametrize(
    "reference",
    [
        "<h1>{name}</h1><p>{own}</p><p>{shared}</p>",
        "<h1>{name}</h1><p>{own}</p><dl><dt>timeout<dd>{shared}</dl>",
        "<div class=head><h1>{name}</h1></div><div class=about>{own}</div><div class=parameters>{shared}</div>",
        "<div class=part><h1>{name}</h1>{own}</div><div class=part><h2>Parameters</h2><p>{shared}</p></div>",
        "<main><div><h1>{name}</h1>{own}</div><div class=parameters>{shared}</div></main>",
    ],
)
def test_repeated_real_content_stays(reference, frame, others):
    pages = {path: frame.format(article(path)) for path in paths(others)}
    for n in range(10):
        pages[f"/api/{n}"] = frame.format(reference.format(name=f"call{n}", own=prose(n), shared=PARAMETER))
    assert sum(PARAMETER in lines for lines in kept(pages).values()) == 10


@pytest.mark.parametrize(
    "box",
    [
        "<div class=facts><p>Material: {wood}</p><p>Delivered flat</p><p>No. {n}</p></div>",
        "<aside><dl><dt>Material<dd>{wood}<dt>Article number<dd>{n}</dl></aside>",
    ],
)
def test_a_box_of_facts_beside_the_text_stays(box):
    woods = ("oak", "pine", "birch")
    pages = {"/": MENU + article("/")}
    for n in range(12):
        pages[f"/tables/{n}"] = f"{MENU}<div class=text>{article(n)}</div>{box.format(wood=woods[n % 3], n=n)}"
    with_pine = [path for path, lines in kept(pages).items() if "pine" in " ".join(lines).split()]
    assert with_pine == [f"/tables/{n}" for n in (1, 4, 7, 10)]


def test_a_plain_footer_on_every_page_but_the_front_page():
    pages = {path: f"{article(path)}<div>{PHONE}</div>" for path in paths(20)} | {"/": article("/")}
    assert kept(pages) == {path: own_text(path) for path in pages}


def test_a_footer_that_ends_with_each_pages_date():
    pages = {
        path: f"<div>{article(path)}</div><footer>{PHONE}<br>Changed {day} May</footer>"
        for day, path in enumerate(paths(8), 1)
    }
    assert kept(pages) == {path: own_text(path) for path in pages}


def test_an_articles_own_header_loses_nothing():
    byline = "Written by the press office"
    pages = {
        path: f"{MENU}<article><header><h2>On {path}</h2>{byline}</header><p>{prose(path)}</article>"
        for path in paths(8)
    }
    pages["/"] = MENU + article("/")
    assert kept(pages)["/page-3"] == ["On /page-3", byline, prose("/page-3")]


def test_a_comment_form_beside_the_articles_of_a_blog():
    pages = {path: f"{MENU}<main><article>{article(path)}</article></main>" for path in paths(20)}
    for path in list(pages)[10:]:
        pages[path] = pages[path].replace("</main>", "<div id=reply><h3>Reply</h3>Your address stays private.</div>")
    assert kept(pages) == {path: own_text(path) for path in pages}


def test_the_menus_of_sections_that_the_sample_lacks():
    pages = {
        f"/{section}/{n}": f"<ul>{links(f'About {section}', f'In {section}')}</ul><div>{article(section * 4 + n)}</div>"
        for section in range(sample.SECTIONS + 40)
        for n in range(4)
    }
    assert {len(lines) for lines in kept(pages).values()} == {3}


def test_versions_of_a_manual_keep_their_text():
    pages = {f"/v{version}/{n}": blog(f"/{n}") + f"<!-- {version} -->" for version in range(5) for n in range(8)}
    assert kept(pages) == {path: own_text(path[3:]) for path in pages}


def test_tables_of_contents_keep_their_lists():
    pages = {path: f"{MENU}<div class=text>{article(path)}</div>" for path in paths(20)}
    for n in range(4):
        contents = f"<div class=toc><ul>{links(*(f'Section {n}.{m}' for m in range(3)))}</ul></div>"
        pages[f"/part/{n}"] = f"{MENU}<div class=part><div><h1>Part {n}</h1></div>{contents}<div>{prose(n)}</div></div>"
    assert kept(pages)["/part/2"] == ["Part 2", "Section 2.0", "Section 2.1", "Section 2.2", prose(2)]


def test_an_index_where_other_pages_have_a_menu_stays():
    pages = {path: f"<div>{article(path)}</div>{MENU}" for path in paths(10)}
    pages["/index-a"] = f"<div>{article('a')}</div><ul>{links('Abacus', 'Acorn')}</ul>{MENU}"
    assert kept(pages)["/index-a"] == [*own_text("a"), "Abacus", "Acorn"]


def test_a_page_never_loses_everything():
    pages = {path: f"{MENU}<div>{article(path)}</div>" for path in paths(10)}
    assert kept(pages | {"/menu-only": MENU})["/menu-only"] == ["Services", "People", "Contact"]


def test_own_words_inside_the_template_are_not_lost():
    def page(path, note=""):
        side = f"<ul>{links(*(f'Department number {n}' for n in range(20)))}</ul>{note}"
        return f"<div id=side>{side}</div><div id=text>{article(path)}</div>"

    pages = {path: page(path) for path in paths(10)} | {"/odd": page("/odd", f"<p>Room 12</p><p>{prose(0, 15)}</p>")}
    split = split_all(pages)["/odd"]
    assert ([block.text for block in split.kept], split.template_text) == (
        [prose(0, 15), *own_text("/odd")],
        ["Room 12"],
    )


def test_one_or_two_pages_have_no_template():
    assert split_all({}) == {}
    assert all(PHONE in lines for lines in kept({path: blog(path) for path in paths(2)}).values())


def test_documents_are_kept_whole():
    content = Content("pdf", blocks=[Block(PHONE)])
    assert Template(learn_layout([], ()), ()).split("a", HOST + "/a.pdf", content).kept == content.blocks


def test_neither_order_nor_an_edit_changes_other_pages():
    pages = {path: blog(path) for path in paths(2 * sample.ANY_PAGES)}
    before = split_all(pages)
    edited = {path: blog(path).replace("Topic", "New topic") for path in list(pages)[5::100]}
    shuffled = list((pages | edited).items())
    random.Random(1).shuffle(shuffled)
    after = split_all(dict(shuffled))
    assert {path for path in pages if before[path] != after[path]} == edited.keys()


def test_the_sample_is_bounded_and_the_same_in_any_order():
    urls = [f"{HOST}/{n % 400}/{n}" for n in range(6000)]
    chosen = []
    for order in (urls, urls[::-1]):
        pages = Sample()
        for url in order:
            pages.offer(url, url)
        chosen.append([page.key for page in pages.pages(lambda url: Content("html", blocks=[Block(url)]))])
    assert chosen[0] == chosen[1]
    assert len(chosen[0]) <= sample.FRONT_PAGES + sample.ANY_PAGES + sample.SECTIONS * sample.PAGES_OF_A_SECTION
