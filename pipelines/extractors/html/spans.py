"""Takes out the spans that only colour text, before the page is parsed.

Syntax highlighting wraps every word in one, so they are half of all the nodes in a manual. The page reads the same
without them.
"""

import re

from pipelines.extractors.html.visibility import class_matters

# A span with text alone in it, and no attribute but a class. It stays if a stray "<" or "&" could join what follows.
_SPAN = re.compile(r'<span(?<![<&]<span)(?: class="([\w -]*+)")?>([^<]*+)(?<!&)</span>')
_BEYOND_NAMES = re.compile(r"[^\w\s.#,>-]|(?<![\w.#-])span", re.IGNORECASE)


def without_plain_spans(markup: str, selectors: str = "") -> str:
    """Those stay that the selectors could match or count."""
    if _BEYOND_NAMES.search(selectors):
        return markup
    named = set(re.findall(r"\.([\w-]+)", selectors.lower()))
    pieces = _SPAN.split(markup)
    classes = pieces[1::3]
    if telling := {names for names in set(classes) if names and _tells(names, named)}:
        for n, names in enumerate(classes):
            if names in telling:
                pieces[3 * n + 2] = f'<span class="{names}">{pieces[3 * n + 2]}</span>'
    del pieces[1::3]
    return "".join(pieces)


def _tells(classes: str, named: set[str]) -> bool:
    return class_matters(classes) or (bool(named) and not named.isdisjoint(classes.lower().split()))
