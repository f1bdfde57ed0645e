"""A page's own date, among all the others that it shows."""

from datetime import UTC, date, datetime

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from pipelines.extractors.written_dates import find_date
from tests.support.pages import prose, read

OWN = '<time datetime="2021-03-15">15 March</time>'
OTHER = '<time class="published" datetime="2023-08-09">9 August</time>'
LANGUAGES = "en de fr es pt ca pl cs ru uk el tr fi hu lt lv he hi vi zh ja ko"
TODAY = datetime.now(UTC).date().isoformat()


def dated(inside="", outside="", language="en"):
    article = f"<article><h1>Fees</h1>{inside}<p>{prose(1)}</p></article>"
    return read(f'<html lang="{language}"><title>Fees - Town</title><body class="has-sidebar">{article}{outside}').date


@pytest.mark.parametrize(
    "markup",
    [
        f"<p>{OWN}</p>",
        f"<p>Posted by Ann on {OWN}</p>",
        f'<div class="entry-meta">By Ann on {OWN}</div>',
        f'<ul><li>Published <time datetime="2020-01-01">then</time><li>Updated {OWN}</ul>',
        f"<dl><dt>Mis à jour le :<dd>{OWN}</dl>",
        '<time class="entry-date published" datetime="2020-01-01"></time><time class="updated">2021-03-15</time>',
        '<span itemprop="datePublished">March 15th, 2021</span>',
        '<meta itemprop="dateModified" content="2021-03-15">',
        '<span property="dc:date dc:created" content="2021-03-15">Monday</span>',
        '<abbr class="published" title="2021-03-15">Monday</abbr>',
        "<p>Published 1 May 2020 | Updated 15 March 2021</p>",
        "<table><tr><th>Last reviewed<td>15/03/2021</table>",
        '<p class="byline">Ann Other, Mar. 15, 2021</p>',
    ],
)
def test_the_ways_to_mark_a_date(markup):
    comments = f'<ol><li><article>{OTHER}</article></ol><div class="comments">Posted 9 August 2023</div>'
    assert dated(markup) == dated(markup, comments) == "2021-03-15"


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "© 2001-2024 Town. All rights reserved. Last updated on March 15, 2021. Found a bug?"),
        ("en", "Stand: 15.03.2021"),
        ("en", "Pubblicato il 15 marzo 2021"),
        ("de", "Diese Seite wurde zuletzt am 15. März 2021 um 10:00 Uhr bearbeitet."),
        ("es", "Última actualización: lunes, 15 de marzo de 2021"),
        ("fi", "Päivitetty 15. maaliskuuta 2021 klo 10.00"),
        ("ru", "Опубликовано 15 марта 2021 г."),
        ("hu", "Utolsó módosítás: 2021. március 15."),
        ("ja", "最終更新日：2021年3月15日"),
        ("th", "ปรับปรุงล่าสุด 15 มีนาคม 2564"),
        ("ar", "آخر تحديث ١٥ مارس ٢٠٢١"),
        ("eu", '<span id="footer-info-lastmod">Orriaren azken aldaketa: 15 martxoa 2021, 10:00.</span>'),
    ],
)
def test_a_written_date_in_any_language(language, line):
    assert dated(outside=f"<footer>{line}</footer>", language=language) == "2021-03-15"


@pytest.mark.parametrize(
    ("inside", "outside"),
    [
        ("", '<article><h2><a href="/b">Another story</a></h2><footer>Published 9 August 2023</footer></article>'),
        ("", f"<aside>{OTHER}</aside>"),
        (f'<div id="comments">{OTHER}</div>', ""),
        ('<div itemscope itemtype="https://schema.org/Comment"><meta itemprop="dateCreated" content="2023-08-09">', ""),
        ("", f'<div><h3><a href="/b">Another story</a></h3>{OTHER}</div>'),
        ("", '<div><h3><a href="/b">Another story</a></h3><p>Posted 9 August 2023</p></div>'),
        (f'<ul><li><a href="/b">Another story</a> {OWN}</ul>', ""),
        ("<p>Updated 1 May 2020: a fee</p><p>Updated 2 June 2020: a form</p>", ""),
        (f"<p>The fair opened on {OWN} at noon.</p>", ""),
        (f"<p>When: {OWN}</p>", ""),
        ('<time itemprop="startDate" datetime="2021-03-15"></time>', ""),
        ("<p>The new law was published on 15 March 2021 in the gazette.</p>", ""),
        ("<p>Created on 15 March 2001, the council now serves the people of twelve parishes.</p>", ""),
        (f'<p>{OWN}</p><script type="application/ld+json">{{"@type": "MusicEvent"}}</script>', ""),
        (f'<ul><li><a href="/b">Bins</a> {OTHER}</ul>', ""),
        ("<p>Published 01/02/2021</p>", ""),
        ('<time class="published" datetime="2999-01-01"></time>', ""),
        ("", f'<header><time datetime="{TODAY}">Today</time></header>'),
        ("", "<footer>© 2021 Town</footer>"),
    ],
)
def test_other_dates_are_not_the_pages(inside, outside):
    assert dated(inside, outside) == ""


def test_the_heading_may_stand_outside_the_article_or_link_to_its_own_page():
    comment = f"<section><article>{OTHER}</article></section>"
    assert read(f"<h1>Fees</h1><article><footer>Posted {OWN}</footer>{comment}</article>").date == "2021-03-15"
    headings = '<title>Fees | Town</title><h1><a href="/">Town</a></h1><h2><a href="/fees">Fees</a></h2>'
    assert read(f"{headings}<p>This entry was posted on Monday, March 15th, 2021.").date == "2021-03-15"


def test_linked_data_of_comments_and_listed_articles_is_passed_over():
    def linked(text):
        return read(f'<script type="application/ld+json">{text}</script>').date

    comment = '{"@type": "Comment", "dateModified": "2023-08-09"}'
    post = '{"@type": "BlogPosting", "comment": [%s], "datePublished": "%s"}'
    assert linked(f'{{"@graph": [{comment}, {post % (comment, "2021-03-15")}]}}') == "2021-03-15"
    assert linked(f"[{post % ('', '2021-03-15')}, {post % ('', '2022-01-01')}]") == ""


def test_the_language_settles_the_order_of_figures():
    assert dated("<p>Publié le 01/02/2021</p>", language="fr") == "2021-02-01"


@given(
    st.dates(date(1990, 1, 1), date(2050, 1, 1)),
    st.sampled_from(LANGUAGES.split()),
    st.sampled_from(["long", "full"]),
)
def test_a_date_is_read_as_its_language_writes_it(day, language, length):
    assert find_date(format_date(day, length, language), language) == day


@given(st.text("0123456789 ./-:年月Mmay٢²", max_size=30), st.sampled_from(["", "en", "th", "zz"]))
def test_any_text_gives_a_date_or_none(text, language):
    assert isinstance(find_date(text, language), date | None)
