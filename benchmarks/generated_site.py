"""A seeded site of any size: articles of about 400 words in sections of 100, within a menu, a sidebar and a footer.

Words follow Zipf's law. Each article links to eight others anywhere on the site, by their titles.
"""

import functools
import itertools
import random
from pathlib import Path

SECTION = 100
_SYLLABLES = [first + second for first in "bcdfghklmnprstvz" for second in "aeiou"]
_chance = random.Random(0)
WORDS = list(dict.fromkeys("".join(_chance.choices(_SYLLABLES, k=_chance.randint(1, 4))) for _ in range(200_000)))
_WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=_WEIGHTS, k=count))


@functools.cache
def title(number: int) -> str:
    return words(random.Random(f"title {number}"), 4).capitalize()


def path(number: int) -> str:
    return f"/section-{number // SECTION}/article-{number}.html"


def _link(number: int) -> str:
    return f'<a href="{path(number)}">{title(number)}</a>'


def _frame(heading: str, body: str, sidebar: str = "") -> str:
    menu = "".join(f'<li><a href="/section-{number}/">{title(number * SECTION)}</a></li>' for number in range(2))
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{heading}</title></head><body>'
        f'<div class="top"><a href="/">Home</a><ul>{menu}</ul></div><div class="side"><ul>{sidebar}</ul></div>'
        f'<div class="body"><h1>{heading}</h1>{body}</div>'
        '<div class="foot">Published by the Example Society. All rights reserved.</div></body></html>'
    )


def article(number: int, pages: int, addition: str = "", paragraph: int = 45) -> str:
    """`paragraph` is the number of words in each of its eight."""
    chance = random.Random(number)
    body = "".join(
        f'<h2 id="part-{part}">{words(chance, 3).capitalize()}</h2>'
        + "".join(
            f"<p>{words(chance, paragraph).capitalize()}. {_link(chance.randrange(pages))}.</p>" for _ in range(2)
        )
        for part in range(4)
    )
    neighbours = range(max(number - 3, 0), min(number + 4, pages))
    return _frame(title(number), body + addition, "".join(f"<li>{_link(each)}</li>" for each in neighbours))


def write_site(root: Path, pages: int) -> None:
    """`pages` articles, a list for each section, and a home page."""
    firsts = range(0, pages, SECTION)
    for first in firsts:
        numbers = range(first, min(first + SECTION, pages))
        folder = (root / path(first)[1:]).parent
        folder.mkdir(parents=True)
        listing = "".join(f"<p>{_link(number)}</p>" for number in numbers)
        (folder / "index.html").write_text(_frame(f"About {title(first)}", listing))
        for number in numbers:
            (root / path(number)[1:]).write_text(article(number, pages))
    sections = "".join(f'<p><a href="/section-{first // SECTION}/">{title(first)}</a></p>' for first in firsts)
    (root / "index.html").write_text(_frame("The Example Society", sections))


def edit_site(root: Path, pages: int, share: float) -> None:
    """Give this share of the articles a new paragraph, with a link."""
    chance = random.Random("edits")
    for number in chance.sample(range(pages), round(share * pages)):
        addition = f"<p>{words(chance, 30)} {_link(chance.randrange(pages))}</p>"
        (root / path(number)[1:]).write_text(article(number, pages, addition))


def queries(pages: int, count: int) -> list[str]:
    """One to three words of a title."""
    chance = random.Random("queries")
    return [" ".join(title(chance.randrange(pages)).lower().split()[: chance.randint(1, 3)]) for _ in range(count)]
