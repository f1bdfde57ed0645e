"""The score of a page: a sum of signals, each with a name that an explanation can show, times its standing.

The number beside a signal is the most that it can add. A match earns a share of that, which grows with the word's
frequency in the field and shrinks with the field's length, by the similarities in es_mappings/pages.json.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from catalog.index import lookalikes
from catalog.language.words import fold, is_unspaced
from catalog.search.corpus import Query
from catalog.search.query.syntax import Phrase, Word, is_sentence
from catalog.search.scoring.matching import alternatives_in, code_in, every, phrase_in, stem_in, word_in
from catalog.search.scoring.weights import Weighted

Shares = Mapping[str, float]  # by field
Signals = dict[str, list[Query]]  # by name. Their scores add up

NEAR = 8  # words between two that still count as close

# A field that ends with a dot has a subfield for each language.
WORD_SIGNALS = {
    "words in the title": ("title", 0.7),
    "words in headings": ("headings", 0.5),
    "words in definitions": ("definitions", 1.2),
    "words in anchors": ("anchors", 1.2),
    "words in link texts": ("link_texts", 1.2),
    "words in the description": ("description", 1.0),
    "words in the keywords": ("keywords", 1.0),
    "words in the file name": ("file_name", 1.0),
    "words in the URL": ("url_words", 0.8),
    "words in the text": ("text", 1.6),
    "words in readers' comments": ("comments", 0.3),
    "word forms in the title": ("stemmed.title.", 1.0),
    "word forms in headings and link texts": ("stemmed.headings.", 1.1),
    "word forms in the description and the opening": ("stemmed.opening.", 1.3),
    "word forms anywhere": ("stemmed.words.", 1.7),
}
ALL_WORDS_SIGNALS = {
    "all words in the title": ("stemmed.title.", 0.8),
    "all words in headings and link texts": ("stemmed.headings.", 0.7),
}
PAIR_SIGNALS = {
    "words side by side in the text": ("text", 0, 0.9),
    "words close together in the text": ("text", NEAR, 1.4),
    "words close together in the title": ("title", 2, 0.9),
    "words close together in a heading": ("headings", 3, 0.6),
    "words close together in an anchor": ("anchors", 3, 0.9),
    "word forms close together in a heading or a link text": ("stemmed.headings.", 4, 0.8),
}
PHRASE_SIGNALS = {
    "the query as a phrase in the text": ("text", 0.8),
    "the query as a phrase in a heading": ("headings", 1.0),
}
FORMS = 1.8  # word forms in the text
LONE_FORMS = 0.3  # the same for a single word, which names a page more often than it describes one
KIN_SHARE = 0.8  # what a word that only shares the stem is worth there
COMPOUND_SIGNALS = {
    "compounds in the title": ("title", 1.0),
    "compounds in headings": ("headings", 0.6),
    "compounds in the text": ("text", 1.2),
}
CODE = 2.0  # a number in other groups
NAME_SIGNALS = {
    "the query is the title": ("title.name", 1.0),
    "the query is a heading or a definition": ("names", 1.0),
    "the query is a link text or the file name": ("link_names", 1.4),
    "the query names this listing and no article": ("listing_names", 20.0),
}
AS_WRITTEN = 1.5  # for -i or NOT NULL, whose hyphen and capitals the other signals do not see

# A sentence describes what it seeks and seldom names it, and a page with many names has some of its words by chance.
NAMING_FIELDS = ("headings", "stemmed.headings.", "definitions", "anchors", "file_name", "url_words")
SENTENCE_SHARE = 0.5  # what words in those fields are worth to a sentence

# What speaks for a page whatever the query scales its score, so it never outweighs how well the page matches.
INBOUND = 0.3  # the most that links from other pages add
WELL_LINKED = 40  # more links than this add nothing
ALL_LINKS = 0.3  # what a page loses when all its text is links, as in a table of contents
STANDING: Query = {
    "script_score": {
        "script": (
            f"(1 + {INBOUND / math.log1p(WELL_LINKED)} * Math.log1p(Math.min(doc['inbound'].value, {WELL_LINKED})))"
            f" * (1 - {ALL_LINKS} * Math.min(doc['link_share'].value, 1))"
            " * (doc.containsKey('standing') && doc['standing'].size() > 0 ? doc['standing'].value : 1.0)"
        )
    }
}

ROUGH = {
    "a match",
    "words in definitions",
    "words in anchors",
    "words in the text",
    "word forms in the title",
    "word forms in headings and link texts",
    "word forms in the description and the opening",
    "compounds in the title",
    "the number, however it is grouped",
    "an option as typed",
    *NAME_SIGNALS,
}
ROUGH_STANDING: Query = {"field_value_factor": {"field": "standing", "missing": 1}}


def signals(typed: Sequence[Word], terms: Sequence[Weighted], analyzers: Sequence[str]) -> Signals:
    """`typed` is the words in their order; `terms` the words, steps, phrases and synonyms to rank by."""
    shares = dict.fromkeys(NAMING_FIELDS, SENTENCE_SHARE) if is_sentence(typed) else {}
    found = itertools.chain(
        _words(terms, analyzers, shares),
        _together(typed, terms, analyzers, shares),
        _relatives(typed, terms, analyzers),
        _written(typed),
    )
    return {"a match": [{"match_all": {"boost": 0.1}}]} | {name: queries for name, queries in found if queries}


def rough_signals(typed: Sequence[Word], terms: Sequence[Weighted], analyzers: Sequence[str], loose: bool) -> Signals:
    """Enough to choose candidates among many matches. Few of them read where in a page its words stand.

    That a page has a word at all says something only in a `loose` query.
    """

    def unsplit(word: Word) -> Word:
        return replace(word, spellings=tuple(each for each in word.spellings if len(each) == 1))

    def in_text(term: Word | Phrase, boost: float) -> Query:
        families = term.families if isinstance(term, Word) else ()
        forms = sorted({form for family in families if family.analyzer in analyzers for form in family.forms})
        return alternatives_in("text", forms, boost) if len(forms) > 1 else _term_in("text", term, boost)

    terms = [Weighted(unsplit(each.term), each.weight) if isinstance(each.term, Word) else each for each in terms]
    found = signals([*map(unsplit, typed)], terms, analyzers)
    found["words in the text"] = [in_text(each.term, FORMS * each.weight) for each in terms]
    wanted = {*ROUGH, "word forms anywhere"} if loose else ROUGH
    return {name: queries for name, queries in found.items() if name in wanted}


def meaning(lifts: Mapping[str, float]) -> Signals:
    """The signal for the pages with these keys."""
    pages = [{"constant_score": {"filter": {"ids": {"values": [key]}}, "boost": lift}} for key, lift in lifts.items()]
    return {"the meaning of its closest passage": pages} if pages else {}


def _words(terms: Sequence[Weighted], analyzers: Sequence[str], shares: Shares) -> Iterator[tuple[str, list[Query]]]:
    for name, (field, most) in WORD_SIGNALS.items():
        most *= shares.get(field, 1)
        if field.endswith("."):
            stems = (
                _forms_in(field, analyzer, each.term, most * each.weight)
                for each in terms
                for analyzer in analyzers
                if isinstance(each.term, Word) and analyzer not in each.term.optional_in
            )
            yield name, [query for query in stems if query]
        else:
            yield name, [_term_in(field, each.term, most * each.weight) for each in terms]


def _together(
    typed: Sequence[Word], terms: Sequence[Weighted], analyzers: Sequence[str], shares: Shares
) -> Iterator[tuple[str, list[Query]]]:
    weights = {each.term: each.weight for each in terms}
    counted = [
        word for word in typed if word.is_plain and word in weights and word.optional_in.isdisjoint(analyzers[:1])
    ]
    for name, (field, most) in ALL_WORDS_SIGNALS.items():
        most *= shares.get(field, 1)
        stems = ([query for word in counted if (query := _forms_in(field, each, word))] for each in analyzers)
        yield name, [{"constant_score": {"filter": every(queries), "boost": most}} for queries in stems if queries]

    # A long loose phrase is slow to match.
    pairs = list(itertools.pairwise(word for word in counted if len(word.parts) <= NEAR))
    total = sum(weights[word] for pair in pairs for word in pair)
    for name, (field, slop, most) in PAIR_SIGNALS.items():
        most *= shares.get(field, 1)
        fields = [field + analyzer for analyzer in analyzers] if field.endswith(".") else [field]
        boosts = {Phrase(pair, slop): most * (weights[pair[0]] + weights[pair[1]]) / total for pair in pairs}
        yield name, [phrase_in(each, phrase, boost) for phrase, boost in boosts.items() for each in fields]

    if typed and all(word.is_plain and word in weights for word in typed):
        for name, (field, most) in PHRASE_SIGNALS.items():
            yield name, [phrase_in(field, Phrase(tuple(typed)), most)] if len(typed) > 1 else []
        whole = "".join(part for word in typed for part in word.parts)
        for name, (field, most) in NAME_SIGNALS.items():
            yield name, [{"match": {field: {"query": whole, "boost": most}}}]


def _relatives(
    typed: Sequence[Word], terms: Sequence[Weighted], analyzers: Sequence[str]
) -> Iterator[tuple[str, list[Query]]]:
    """Only the unstemmed text tells a form from a word that shares its stem, and knows how often they occur."""
    forms: list[Query] = []
    numbers: list[Query] = []
    compounds: list[tuple[list[str], float]] = []
    weighted = [(each.term, each.weight) for each in terms if isinstance(each.term, Word)]
    most = FORMS if sum(not word.optional_in for word in typed) > 1 else LONE_FORMS
    for word, weight in weighted:
        if families := [family for family in word.families if family.analyzer in analyzers]:
            own = sorted({form for family in families for form in family.forms})
            ways = [alternatives_in("text", own, most * weight)]
            if kin := sorted({each for family in families for each in family.kin}.difference(own)):
                ways.append(alternatives_in("text", own + kin, most * weight * KIN_SHARE))
            forms.append({"dis_max": {"queries": ways}})
            if longer := [each for family in families for each in family.compounds]:
                compounds.append((longer, weight))
        elif word.is_plain and word.joined and not word.optional_in and not is_unspaced(word.joined):
            forms.append(alternatives_in("text", [fold(word.joined)], most * weight))
        elif word.is_broken_out:  # it has no other forms and no stem, so it earns their share itself
            forms.append(word_in("text", word, (FORMS + WORD_SIGNALS["word forms anywhere"][1]) * weight))
        if word.codes:
            numbers.append({"constant_score": {"filter": code_in(word), "boost": CODE * weight}})
    yield "word forms in the text", forms
    yield "the number, however it is grouped", numbers
    for name, (field, most) in COMPOUND_SIGNALS.items():
        yield name, [alternatives_in(field, listed, most * weight) for listed, weight in compounds]


def _forms_in(field: str, analyzer: str, word: Word, boost: float = 1) -> Query | None:
    if (family := word.family_in(analyzer)) and family.stems:
        return alternatives_in(field + analyzer, family.stems, boost)
    return stem_in(field + analyzer, word, boost)


def _written(typed: Sequence[Word]) -> Iterator[tuple[str, list[Query]]]:
    keys = [lookalikes.key_of("-", word.text[1:]) for word in typed if word.text.startswith("-")]
    keys += [lookalikes.key_of("NOT", after.text) for word, after in itertools.pairwise(typed) if word.text == "NOT"]
    pages = [{"term": {"lookalikes": key}} for key in keys if key]
    yield (
        "an option as typed",
        [{"constant_score": {"filter": each, "boost": AS_WRITTEN / len(pages)}} for each in pages],
    )


def _term_in(field: str, term: Word | Phrase, boost: float) -> Query:
    return word_in(field, term, boost) if isinstance(term, Word) else phrase_in(field, term, boost)
