import random
import re

import pytest

from catalog.index.building import Entry, digest
from pipelines.publishing.guard.other_text import SAMPLED_PAGES, other_text
from tests.support.web import page

# The letters of each script, and what stands between its words.
SCRIPTS = {
    "latin": ("etaoinshrdlu", " "),
    "cyrillic": ("оеаинтсрвлкм", " "),
    "arabic": ("اليمونرتبةعد", " "),
    "devanagari": ("करनसतमािेीहय", " "),
    "thai": ("านรอกเงมยลวด", ""),
    "chinese": ("的一是不了人我在有他这中", ""),
}


def prose(seed, script="latin", lines=6):
    """Every text of a script draws on the same few words."""
    (letters, space), rng = SCRIPTS[script], random.Random(script)
    words = ["".join(rng.choices(letters, k=rng.randint(2, 6))) for _ in range(300)]
    rng.seed(f"{seed}")
    return "\n".join(space.join(rng.choices(words, k=15)) + f" {rng.randrange(999)}." for _ in range(lines))


def site(edition, script="latin", numbers=range(20), **options):
    return {f"{n}.html": prose((edition, n), script, **options) for n in numbers}


def verdict(old, new, asked=None):
    def entries(texts):
        return {
            key: Entry(key, "", digest(text.encode()), len(text), key.partition(".")[2]) for key, text in texts.items()
        }

    def reader(texts):
        return lambda keys: (asked if asked is not None else []).extend(keys) or {key: texts[key] for key in keys}

    return other_text(entries(old), entries(new), reader(old), reader(new))


@pytest.mark.parametrize("script", SCRIPTS)
def test_other_text_is_held_and_an_edit_of_every_page_is_not(script):
    old, other = site("old", script), site("new", script)
    assert "20 of 20 web pages would have other text" in verdict(old, other)
    assert verdict(old, site("new"))
    assert not verdict(old, {key: text[: len(text) // 2] + other[key] for key, text in old.items()})


@pytest.mark.parametrize(
    "change",
    [
        lambda text: f"{prose('menu', lines=30)}\n{text}\n{prose('footer')}",
        lambda text: " | ".join(reversed(text.upper().split("\n"))),
        lambda text: text.replace(" ", "\u00ad").replace("e", "ｅ"),
        lambda text: re.sub(r"\d", "7", text),
    ],
)
def test_the_same_text_in_another_form_is_published(change):
    assert not verdict(site("old"), {key: change(text) for key, text in site("old").items()})


def test_a_theme_that_was_never_told_from_the_text_may_change():
    old, new = (
        {key: f"{prose(theme, lines=40)}\n{text}" for key, text in site("old").items()} for theme in ("plain", "bold")
    )
    assert not verdict(old, new)


def test_a_heading_that_stays_does_not_hide_the_change():
    old, new = ({key: f"{prose(key)[:30]}\n{text}" for key, text in site(name).items()} for name in ("old", "new"))
    assert verdict(old, new)


@pytest.mark.parametrize(
    ("pages", "replaced", "lines", "held"),
    [(21, 14, 6, False), (21, 15, 6, True), (6, 5, 6, True), (3, 3, 6, True), (3, 3, 1, False), (1, 1, 20, False)],
)
def test_how_many_pages_it_takes(pages, replaced, lines, held):
    old = site("old", numbers=range(pages), lines=lines)
    assert bool(verdict(old, old | site("new", numbers=range(replaced), lines=lines))) == held


def test_documents_neither_hide_a_defacement_nor_make_one():
    def documents(edition, count):
        return {f"{n}.pdf": prose((edition, n, "pdf")) for n in range(count)}

    assert "20 of 20 web" in verdict(site("old") | documents("old", 80), site("new") | documents("old", 80))
    assert "80 of 100 pages" in verdict(site("old") | documents("old", 80), site("old") | documents("new", 80))
    assert not verdict(site("old") | documents("old", 10), site("old") | documents("new", 10))


def test_texts_are_read_only_when_most_have_changed_and_then_a_sample():
    old, asked = site("old", numbers=range(300), lines=1), []
    assert not verdict(old, old | site("new"), asked) and not asked
    assert "About 300 of 300" in verdict(old, site("new", numbers=range(300), lines=1), asked)
    assert len(set(asked)) == SAMPLED_PAGES


def test_a_crawl_publishes_a_new_theme_and_holds_a_defacement(siteseek, web):
    def crawl(edition, theme):
        bodies = {f"/{key}": theme.format(text) for key, text in site(edition, "thai").items()}
        web.add({path: page(body, title=path) for path, body in bodies.items()})
        return siteseek.crawl()

    siteseek.site(web)
    crawl("old", "<div>Menu</div><p>{}</p>")
    assert crawl("old", "<nav>Start</nav><article>Share this: {} Was it helpful?</article>")["state"] == "published"
    report = crawl("new", "<p>{}</p>")
    assert report["state"] == "held" and "20 of 21 web pages would have other text" in report["detail"]
