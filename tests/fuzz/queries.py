"""Any text is a query: it parses to a bounded tree, and no rewriting drops a limit that the visitor set."""

import json
from collections import Counter

from catalog.language.languages import analyzer_of
from catalog.search.query import rewriting
from catalog.search.query.limits import MAX_LENGTH, MAX_TERMS
from catalog.search.query.parser import parse
from catalog.search.query.syntax import And, Filter, Not, Or, Phrase, Word, walk, wanted_words
from catalog.search.query.tokens import MAX_SLOP, MAX_VALUE
from catalog.search.scoring.matching import matching
from sites.site import Site

TOKENS = [
    *(" OR ", " AND ", " NOT ", " -", " +", " -(", "(", ")", '"', "“", "*", "~", "~2", "::", "->", "。", "请假", "ｶﾞ"),
    *("site:", "filetype:", "inurl:", "lang:", "before:", "after:", "intitle:", "2024-02-29", "the", "annual leave"),
    *("e-mail", "c++", ".net", "l'eau", "3.14", "ß", "İ", "\u0301", "\u200d", "😀"),
]
SEEDS = [
    text.encode()
    for text in (
        'the "annual leave"~3 -draft filetype:pdf',
        "(cat OR dog*) AND NOT (intitle:bird~1 site:example.org/a) +e-mail",
        "年假申请。如何 after:2024-02 Context.clear_flags l'eau",
        " ".join(f"w{n} OR" for n in range(40)) + " -last lang:de",
        "((((((((a b) c) d) e) f) g) h) i) NOT",
    )
]
ANALYZERS = [analyzer_of("en"), analyzer_of("fr")]
SITE = Site(start="https://example.org/", synonyms=[["annual leave", "holiday"], ["e-mail", "post"], ["请假", "休假"]])
ENGINE_SYNTAX = {"query_string", "simple_query_string", "script"}


def check(data):
    query = data.decode(errors="surrogateescape")
    parsed = parse(query)
    assert len(query) <= MAX_LENGTH or parsed.notice
    if (tree := parsed.tree) is None:
        return
    _check_shape(tree)
    assert sum(isinstance(node, Word | Filter) for node in walk(tree, into_exclusions=True)) <= 3 * MAX_TERMS
    for word in wanted_words(tree):
        assert word.start < 0 or parsed.text.startswith(word.text, word.start), f"{word} was not typed there"

    marked = rewriting.mark_stop_words(tree, SITE, ANALYZERS)
    widened = rewriting.add_synonyms(marked, SITE.synonyms, lambda words: {w: frozenset([w[:5]]) for w in words})
    assert [word.text for word in wanted_words(widened)] == [word.text for word in wanted_words(tree)]
    for rewritten in (widened, rewriting.some_words(widened), rewriting.similar_words(widened)):
        _check_shape(rewritten)
        assert _limits(rewritten) == _limits(tree), "A filter or an exclusion was lost"
        json.loads(json.dumps(matching(rewritten, ANALYZERS), ensure_ascii=False).encode(), object_hook=_is_plain)


def _check_shape(tree):
    for node in walk(tree, into_exclusions=True):
        match node:
            case And(children) | Or(children):
                assert len(children) > 1, node
            case Phrase():
                assert node.words and all(word.parts for word in node.words) and 0 <= node.slop <= MAX_SLOP, node
            case Word():
                assert node.parts and all(node.parts) and 0 <= node.edits <= 2, node
            case Filter():
                assert 0 < len(node.value) <= MAX_VALUE, node


def _limits(tree):
    return Counter(node for node in walk(tree) if isinstance(node, Filter | Not))


def _is_plain(clause):
    assert not ENGINE_SYNTAX & clause.keys(), clause
    return clause
