"""Takes out the elements that only colour text or change its font, before the page is parsed.

Syntax highlighting wraps every word in one, so they are half of all the nodes in a manual. The page reads the same
without them.
"""

import re

from pipelines.extractors.html.visibility import class_matters

_TAGS = ("span", "code")  # the first is often inside the second
# One with text alone in it, and no attribute but a class. It stays if a stray "<" or "&" could join what follows.
_PLAIN = r'<{0}(?<![<&]<{0})(?: class="([-0-9A-Za-z_ ]*+)")?>([^<]*+)(?<!&)</{0}>'
_PATTERNS = {tag: re.compile(_PLAIN.format(tag)) for tag in _TAGS}
_BEYOND_NAMES = re.compile(rf"[^\w\s.#,>-]|(?<![\w.#-])(?:{'|'.join(_TAGS)})", re.IGNORECASE)


def without_highlighting(markup: str, selectors: str = "") -> str:
    """Those stay that the selectors could match or count."""
    if _BEYOND_NAMES.search(selectors):
        return markup
    named = set(re.findall(r"\.([\w-]+)", selectors.lower()))
    for tag, pattern in _PATTERNS.items():
        pieces = pattern.split(markup)
        classes = pieces[1::3]
        if telling := {names for names in set(classes) if names and _tells(names, named)}:
            for n, names in enumerate(classes):
                if names in telling:
                    pieces[3 * n + 2] = f'<{tag} class="{names}">{pieces[3 * n + 2]}</{tag}>'
        del pieces[1::3]
        markup = "".join(pieces)
    return markup


def _tells(classes: str, named: set[str]) -> bool:
    return class_matters(classes) or (bool(named) and not named.isdisjoint(classes.lower().split()))
