"""A page's text reads as a browser shows it."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.content import pack, unpack
from pipelines.extractors.base import TooLarge
from pipelines.extractors.html.containers import MAX_STEPS
from pipelines.extractors.html.nesting import MAX_DEPTH
from tests.support.pages import read, texts


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<ul><li>one<li>two</ul>three<table><tr><td>four<td>five</table>", ["one", "two", "three", "four", "five"]),
        ('un<b>believ</b><span class="x">ab</span><i>ly</i>', ["unbelievably"]),
        ("hy&shy;phen jo&zwj;in wo&#x2060;rd Auf&zwnj;lage", ["hyphen join word Auflage"]),
        ("می\u200cخواهم", ["می\u200cخواهم"]),
        ("👩\u200d🔧", ["👩\u200d🔧"]),
        ("  a&nbsp;b\r\n\tc<br>d<br>\n<br>e", ["a b c d", "e"]),
        ('<a href="a">Home</a><a href="b">About</a>', ["Home About"]),
        ('refund<sup><a href="#n">1</a></sup>', ["refund 1"]),
        ("<ruby>漢<rt>kan</rt>字<rt>ji</rt></ruby>", ["漢字"]),
        ("<form><label>Name<input>Age</label><select><option>Peru</select><button>Go</button></form>", ["Name Age Go"]),
        ("<article><header><h1>Head</h1></header>Body</article>", ["Head", "Body"]),
        ('A <img alt="red fox"> ran.', ["A ran.", "red fox"]),
        ("<svg><title>icon</title><style>a{}</style><text>up</text><text>down</text></svg>", ["up", "down"]),
        ("<app-head>one</app-head><app-foot>two</app-foot>", ["one", "two"]),
        ('Fee<span style="color:red; display: block">Waived</span>today', ["Fee Waived today"]),
        ('<span class="d-block">Fee</span>is<small class="mt-1 block">Waived</small>', ["Fee is Waived"]),
        ('un<span style="display:inline-block">fair</span><b class="inline-block">ly</b>', ["unfairly"]),
        ('<p class="flex gap-2"><span>en<b>try</b></span><span>free</span>today</p>', ["entry free today"]),
        (
            '<div style="display: flex"><b>entry</b><i>free</i></div><p><b>f</b>lex flex </p>',
            ["entry free", "flex flex"],
        ),
        ("a <<span>b</span> <span>&</span><span>copy</span>", ["a <b &copy"]),
        ("", []),
    ],
)
def test_blocks_part_words_and_inline_tags_do_not(markup, expected):
    assert texts(markup) == expected


@pytest.mark.parametrize(
    "hidden",
    [
        "<script>secret</script>",
        "<style>secret{}</style>",
        "<template><p>secret</p></template>",
        "<noscript><p>secret</p></noscript>",
        "<!-- secret -->",
        "<div hidden><p>secret</p><img alt=secret></div>",
        '<p style="color: red; DISPLAY : none">secret</p>',
        '<span style="visibility:hidden">secret</span>',
        '<span class="sr-only">secret</span>',
        '<a class="skip screen-reader-text" href="#shown">secret</a>',
        '<li class="d-none">secret</li>',
        '<p class="hide">secret</p>',
        '<div class="panel"><div style="display:none">secret</div></div>',
        "<dialog>secret</dialog>",
        "<img hidden alt=secret>",
        "<video>secret</video>",
        "<section data-siteseek-ignore><h2>secret</h2></section>",
    ],
)
def test_hidden_text_is_left_out(hidden):
    assert texts(f"<p>before</p>{hidden}<p id=shown>after</p>") == ["before", "after"]


@pytest.mark.parametrize(
    "folded",
    [
        "<details><summary>Question</summary>answer</details>",
        '<div hidden="until-found">answer</div>',
        '<div role="tabpanel" hidden>answer</div>',
        '<div class="accordion-body" style="display:none">answer</div>',
        '<div class="tabs"><div hidden>answer</div></div>',
        '<b aria-controls="x1">Open</b><hr><div id="x1" hidden>answer</div>',
        '<a href="javascript:show(\'x1\')">Open</a><hr><div id="x1" style="display:none">answer</div>',
        "<h3><button>Question</button></h3> <div hidden>answer</div>",
        '<div class="hidden md:block">answer</div>',
        '<div class="panel" style="display:none">answer</div>',
        '<div x-show="open" style="display:none">answer</div>',
        '<div hidden id="S:1a"><p>answer</p></div>',
        '<body style="display:none">answer',
    ],
)
def test_what_a_reader_can_unfold_stays(folded):
    assert "answer" in texts(folded)


def test_kinds_of_block():
    content = read("""
        <h1>Fees <a href="#fees">¶</a></h1><div role="heading" aria-level="3">Rates</div>
        <dl><dt><p>Deposit</p><dd>Paid <a href="#plus">+</a> once</dl><pre>x = 1</pre><p>A <dfn>levy</dfn> is due.
        <table><tr><th>Key<th>Use<tr><td><p>max_age</p><p>More</p><td>Seconds<tr><td>12<td>Twelve</table>
    """)
    assert [(block.kind, block.text) for block in content.blocks if block.kind != "text"] == [
        ("h1", "Fees"),
        ("h3", "Rates"),
        ("term", "Deposit"),
        ("code", "x = 1"),
        ("term", "levy"),
        ("term", "max_age"),
    ]
    assert (content.blocks[3].text, content.blocks[3].heading, content.blocks[3].linked) == ("Paid + once", "Rates", 1)


def test_a_heading_that_is_never_closed_is_text():
    assert [block.kind for block in read("<h2>" + "word " * 200).blocks] == ["text"]


def test_each_block_has_the_nearest_anchor_above():
    content = read("""
        <body id="page"><p>none</p>
        <section id="wrap"><h2>wrapped</h2><p>inherits</p></section>
        <a name="old"></a><h2>named</h2>
        <h2>inner <span id="in"></span></h2>
        <p>late <span id="mid">id</span></p><p>follows</p>
        <h2 id="wrap">repeated id</h2><div hidden id="unseen"></div><p id="größe">last</p>
    """)
    anchors = ["", "wrap", "wrap", "old", "in", "in", "mid", "mid", "größe"]
    assert [block.anchor for block in content.blocks] == anchors
    assert [block.ids for block in content.blocks] == ["", "wrap", "", "old", "in", "mid", "", "", "größe"]


def test_containers_tell_like_siblings_apart():
    content = read("""
        <div id="a/b" class="x y"><div>one</div><div role="navigation"><ul><li><div>two</div></ul></div></div>
        <table><tr><td>three<td><p>four</p><p class="note">five</p></table>
    """)
    assert [block.container for block in content.blocks] == [
        "div#a-b.x.y/div",
        "div#a-b.x.y/nav/ul",
        "table/tr/td",
        "table/tr/td:2",
        "table/tr/td:2/p.note",
    ]


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("<meta charset=utf-8>naïve €".encode("cp1252"), "text/html; charset=windows-1252"),
        ("<meta charset=iso-8859-1>naïve €".encode("cp1252"), "text/html"),
        (codecs.BOM_UTF8 + "naïve €".encode(), "text/html; charset=iso-8859-1"),
        ("naïve €".encode("utf-16"), ""),
        ("naïve €".encode(), ""),
    ],
)
def test_encodings(body, content_type):
    assert texts(body, content_type=content_type) == ["naïve €"]


def test_empty_elements_of_xhtml_swallow_nothing():
    markup = '<html><head><title/><script src="a.js" /></head><body><p>text</p></body></html>'
    assert texts(markup, content_type="application/xhtml+xml") == ["text"]


def test_deep_nesting_is_read_up_to_a_limit():
    (block,) = read("<div><b>" * 2000 + "deep").blocks
    assert (block.text, block.container.count("/")) == ("deep", MAX_STEPS - 1)
    with pytest.raises(TooLarge, match="never closed"):
        read("<div>" * 3 * MAX_DEPTH)


PIECES = [
    *(f"<{tag}>" for tag in ["p", "h2", "dt", "dfn", "table", "tr", "td", "th", "svg", "pre", "br", "object", "span"]),
    *(f"</{tag}>" for tag in ["p", "a", "div", "dfn", "table", "span", "h2"]),
    *[
        "<a href=x>",
        "<a href=#y>",
        "<div id=z>",
        "<div hidden>",
        "<img alt='a b'>",
        "<!--x-->",
        "<?y?>",
        "¶",
        " ",
        "\xad",
    ],
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40))
def test_any_markup_gives_well_formed_content(pieces):
    content = read("".join(pieces))
    for block in content.blocks:
        assert block.text and block.text == " ".join(block.text.split())
        assert 0 <= block.linked <= len(block.text)
    for link in content.links:
        assert -1 <= link.block < len(content.blocks)
    assert unpack(pack(content)) == content
    assert read("".join(pieces), exclude_selectors="no-such-tag") == content, "the short cuts change nothing"
