"""A site of many articles, each with the links that its software adds."""

from itertools import product

from tests.support.web import anchors, page

NAMES = ["".join(syllables) for syllables in product(("ba", "ko", "li", "mu", "te"), repeat=3)][:100]
NOINDEX = '<meta name="robots" content="noindex">'


def add_articles(web, extras, home=""):
    """`extras` takes an article's number and name, and gives more of its markup. Returns the paths of the pages."""
    paths = [f"/post/{name}" for name in NAMES]
    web["/"] = page("Front door " + anchors(*paths) + home, title="Home")
    for number, name in enumerate(NAMES):
        web[paths[number]] = page(f"<p>The {name} lives near {name[::-1]}.</p>{extras(number, name)}", title=name)
    return {"/", *paths}
