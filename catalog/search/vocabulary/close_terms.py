"""The engine's term suggester, put behind the door: a barred page's words neither appear nor take another's place."""

import math
from collections.abc import Mapping

import msgspec

from catalog.search.corpus import Corpus

COMMON = 0.2  # of the pages. A word that more have is taken to be right
MAX_LISTED, MAX_CONFIRMED = 200, 1500  # terms for one word, and for all, where some may turn out to be barred

Key = tuple[str, str]  # a field and a word


class Near(msgspec.Struct, frozen=True):
    text: str
    edits: int
    pages: int  # the index's statistics may count deleted pages too


def close_terms(corpus: Corpus, edits: Mapping[Key, int], size: int, *, common: bool) -> dict[Key, list[Near]]:
    """Within so many edits, the closest first. Unless `common`, a common word has none."""
    if corpus.is_whole or not edits:
        return _suggested(corpus, edits, size, common)
    listed = _suggested(corpus, edits, max(size, min(MAX_LISTED, MAX_CONFIRMED // len(edits))), True)
    pages = corpus.pages_with_terms({*edits, *((key[0], each.text) for key in listed for each in listed[key])})
    most = math.inf if common else math.ceil(COMMON * corpus.analyzers().total())
    found = {}
    for (field, word), terms in listed.items():
        shown = (Near(each.text, each.edits, count) for each in terms if (count := pages[field, each.text]))
        ranked = sorted(shown, key=lambda each: (each.edits / min(len(word), len(each.text)), -each.pages, each.text))
        found[field, word] = ranked[:size] if pages[field, word] <= most else []
    return found


def _suggested(corpus: Corpus, edits: Mapping[Key, int], size: int, common: bool) -> dict[Key, list[Near]]:
    options = {"size": size, "suggest_mode": "always", "prefix_length": 0, "min_word_length": 2, "analyzer": "keyword"}
    options["max_term_freq"] = 2**30 if common else COMMON
    suggest = {
        f"{field} {word}": {"text": word, "term": options | {"field": field, "max_edits": most}}
        for (field, word), most in edits.items()
    }
    reply = corpus.ask({"size": 0, "suggest": suggest}).get("suggest", {}) if suggest else {}
    return {
        (field, word): [
            Near(option["text"], round((1 - option["score"]) * min(len(word), len(option["text"]))), option["freq"])
            for entry in reply.get(f"{field} {word}", ())
            for option in entry["options"]
        ]
        for field, word in edits
    }
