"""Tree -> the engine query that decides which pages match. It has no say in their order."""

from collections.abc import Sequence
from urllib.parse import quote

import regex

from catalog.language import languages, words
from catalog.search.corpus import Query
from catalog.search.fields.conditions import to_query
from catalog.search.query.syntax import And, Filter, Node, Not, Or, Phrase, Spelling, Synonyms, Word

# `about` holds all that is findable outside the text: title, link texts, description, keywords, file name, template.
FIELDS = ("text", "about")
PARTS_SHARE = 0.6  # what the parts of a compound, side by side, are worth beside the whole
MAX_HYPHENATED = 5  # words in a phrase
PREFIX_EXPANSIONS = 20  # words that the last part of a compound* stands for
_LONG_NUMBER = regex.compile(r"[1-9][0-9]{3,14}")
_VERSION = regex.compile(r"[0-9]+(\.[0-9]+)+")
_TYPE_ALIASES = {"htm": "html", "text": "txt", "txt": "text", "markdown": "md", "md": "markdown"}


def matching(node: Node, analyzers: Sequence[str]) -> Query:
    """With no `analyzers` it is at its smallest: no stems, and phrases only as they are typed."""
    match node:
        case Word():
            return _word(node, analyzers)
        case Phrase():
            fields = ("title",) if node.in_title else FIELDS
            others = [*_hyphenated(fields[0], node), *_elided(fields[0], node, analyzers)] if analyzers else []
            others += [query for field in fields for query in _punctuated(field, node)]
            return either([phrase_in(field, node) for field in fields] + others)
        case Filter():
            return _filter(node)
        case Not(child):
            return {"bool": {"must_not": matching(child, analyzers)}}
        case Synonyms(typed, others):
            return either([matching(each, analyzers) for each in (typed, *others)])
        case And(children):
            return every([_needed(child, analyzers) for child in children])
        case Or(children):
            return either([_sufficient(child, analyzers) for child in children])


def _needed(node: Node, analyzers: Sequence[str]) -> Query:
    if not isinstance(node, Word) or not node.optional_in:
        return matching(node, analyzers)
    return either([{"terms": {"analyzer": sorted(node.optional_in)}}, matching(node, _others(node, analyzers))])


def _sufficient(node: Node, analyzers: Sequence[str]) -> Query:
    if not isinstance(node, Word) or not node.optional_in:
        return matching(node, analyzers)
    stopped = {"terms": {"analyzer": sorted(node.optional_in)}}
    return {"bool": {"filter": matching(node, _others(node, analyzers)), "must_not": stopped}}


def _others(word: Word, analyzers: Sequence[str]) -> list[str]:
    return [name for name in analyzers if name not in word.optional_in]


def _word(word: Word, analyzers: Sequence[str]) -> Query:
    exact, stemmed = (("title",), "title") if word.in_title else (FIELDS, "words")
    ways = [word_in(field, word) for field in exact]
    ways += [query for name in analyzers for query in _related(word, name, exact, f"stemmed.{stemmed}.{name}")]
    if word.codes and not word.in_title:
        ways += [code_in(word)]
    if word.is_plain and not word.in_title and (humps := words.humps(word.text)) != word.parts:
        ways += [_phrase(f"stemmed.words.{name}", humps) for name in analyzers[:1]]
    if word.prefix and word.joined:  # only here are the parts of getUserName and l'école words of their own
        ways += [{"prefix": {f"stemmed.{stemmed}.{name}": words.fold(word.joined)}} for name in analyzers]
    if word.is_plain and (number := _written_out(word)):
        ways.append(_phrase(exact[0], number))
    if word.steps:
        ways.append(every([_word(step, analyzers[:1]) for step in word.steps]))
    return either(ways)


def _related(word: Word, analyzer: str, exact: Sequence[str], stemmed: str) -> list[Query]:
    """Its stem finds what no dictionary lists, such as a part of a name, but proves nothing beside a stranger."""
    stem, family = stem_in(stemmed, word), word.family_in(analyzer)
    if not stem or not family or family.is_as_stemmed:
        return [stem] if stem else []
    if family.strangers:
        stem = {"bool": {"filter": stem, "must_not": _any_in(exact, family.strangers, analyzer)}}
    return [stem, every([{"term": {"analyzer": analyzer}}, _any_in(exact, family.members, analyzer)])]


def _any_in(fields: Sequence[str], listed: Sequence[str], analyzer: str) -> Query:
    """After an elided article too: l'hôpital is indexed as lhopital."""
    elided = [start + each for each in listed if each[0] in "aeiouhy" for start in languages.elisions(analyzer)]
    return either([{"terms": {field: [*listed, *elided]}} for field in fields])


def code_in(word: Word) -> Query:
    """A page may have a number in groups, or closed up."""
    return either([{"terms": {field: word.codes}} for field in ("codes", *FIELDS)])


def spelling_in(field: str, spelling: Spelling) -> Query:
    return _phrase(field, spelling)


def _written_out(word: Word) -> list[str]:
    """A number's parts as pages also write it: 25000 as 25,000, and 2.5.1 as v2.5.1."""
    if _LONG_NUMBER.fullmatch(words.fold(word.text)):
        return f"{int(words.fold(word.text)):,}".split(",")
    if _VERSION.fullmatch(word.text):
        return f"v{word.text}".split(".")
    return []


def word_in(field: str, word: Word, boost: float = 1) -> Query:
    """The word as typed in one field: its punctuation aside, whole or as its parts side by side."""
    parts, joined = word.parts, word.joined
    if word.edits:
        return {"terms": {field: [words.fold(joined), *word.variants], "boost": boost * PARTS_SHARE}}
    ways: list[Query] = []
    if word.prefix:
        if joined:
            ways.append({"prefix": {field: {"value": words.fold(joined), "boost": boost * PARTS_SHARE}}})
        if len(parts) > 1:
            start = {"query": " ".join(parts), "max_expansions": PREFIX_EXPANSIONS, "boost": boost * PARTS_SHARE}
            ways.append({"match_phrase_prefix": {field: start}})
    else:
        if joined:
            ways.append(_whole(field, joined, boost))
        if len(parts) > 1:
            # A qualified name is indexed as its steps, so that is its whole.
            ways.append(_phrase(field, parts, boost * (PARTS_SHARE if joined and "." not in word.text else 1)))
        elif (humps := words.humps(word.text)) != parts:
            ways.append(_phrase(field, humps, boost * PARTS_SHARE / 2))
        # The engine scores a phrase once for each of its parts, so a word in two would outscore the word itself.
        ways += [_phrase(field, each, boost * PARTS_SHARE * min(1, len(parts) / len(each))) for each in word.spellings]
    return ways[0] if len(ways) == 1 else {"dis_max": {"queries": ways}}


def _whole(field: str, text: str, boost: float) -> Query:
    """The engine need not analyze what it would leave as it is."""
    if len(text) <= words.MAX_LETTERS and text.isascii() and text.isalnum():
        return {"term": {field: {"value": text, "boost": boost}}}
    return {"match": {field: {"query": text, "boost": boost}}}


def stem_in(field: str, word: Word, boost: float = 1) -> Query | None:
    if not word.is_plain or not word.joined or words.is_unspaced(word.joined):
        return None
    if not set(word.joined).isdisjoint(words.SMALL_DIGITS):  # a stemmer would read CO₂ as either of two words
        return None
    return {"match": {field: {"query": word.joined, "boost": boost}}}


def alternatives_in(field: str, listed: Sequence[str], boost: float = 1) -> Query:
    """The engine adds up their occurrences, as if they were one word."""
    return {"match": {field: {"query": "|".join(listed), "analyzer": "alternatives", "boost": boost}}}


def phrase_in(field: str, phrase: Phrase, boost: float = 1) -> Query:
    apart = tuple(part for word in phrase.words for part in word.parts)
    joined = tuple(part for word in phrase.words for part in ((word.joined,) if word.joined else word.parts))
    ways = [_phrase(field, each, boost, phrase.slop) for each in dict.fromkeys((apart, joined))]
    return ways[0] if len(ways) == 1 else {"dis_max": {"queries": ways}}


def _hyphenated(field: str, phrase: Phrase) -> list[Query]:
    """The phrase with one word followed by its own end, so that "email address" finds e-mail address.

    The whole of a compound is indexed in the place of its first part, and its second part comes next.
    """
    parts = [part for word in phrase.words for part in word.parts]
    if not 1 < len(parts) <= MAX_HYPHENATED:
        return []
    ways = []
    for place, part in enumerate(parts[:-1]):  # the last word matches as it is
        if 3 < len(part) <= 14 and part.isalpha():
            cut = ([*parts[:place], part, part[at:], *parts[place + 1 :]] for at in range(1, len(part) - 1))
            ways += [_phrase(field, each, slop=phrase.slop) for each in cut]
    return ways


def _elided(field: str, phrase: Phrase, analyzers: Sequence[str]) -> list[Query]:
    """The phrase after an elided article, so that "école primaire" finds l'école primaire, indexed as lecole."""
    first, *rest = [part for word in phrase.words for part in word.parts]
    if not words.fold(first).startswith(tuple("aeiouhy")):
        return []
    ways = []
    for name in analyzers:
        if glued := [_phrase(field, [each + first, *rest], slop=phrase.slop) for each in languages.elisions(name)]:
            # The word must stand alone too, or "ours" would find cours.
            ways.append(every([{"match": {f"stemmed.words.{name}": first}}, either(glued)]))
    return ways


def _punctuated(field: str, phrase: Phrase) -> list[Query]:
    """Chinese and Japanese punctuation leaves a gap in the index, so that no word is found across it.

    A phrase that was typed with such marks needs the same gaps.
    """
    parts = [part for word in phrase.words for part in (*word.parts, *["。"] * word.ends_clause)]
    return [_phrase(field, parts, slop=phrase.slop)] if "。" in parts else []


def _phrase(field: str, parts: Sequence[str], boost: float = 1, slop: int = 0) -> Query:
    return {"match_phrase": {field: {"query": " ".join(parts), "slop": slop, "boost": boost}}}


def _filter(condition: Filter) -> Query:
    value = condition.value.lower()
    match condition.name:
        case "field":
            assert condition.condition
            return to_query(condition.condition)
        case "site":
            return _site(value)
        case "filetype":
            kind = value.lstrip("*.")
            return either([{"terms": {"type": [kind, _TYPE_ALIASES.get(kind, kind)]}}, url_like("", f".{kind}")])
        case "inurl":
            return either([url_like("", value, ""), _phrase("url_words", words.parts(value))])
        case "lang":
            return {"term": {"language": regex.split("[-_]", value)[0]}}
        case "before":
            return {"range": {"date": {"lt": value}}}
        case "after":
            return {"range": {"date": {"gte": value}}}


def _site(value: str) -> Query:
    """A site's name, or a host with its subdomains and perhaps a port and the start of a path."""
    address = regex.sub(r"^\w+://|^\*?\.", "", value).rstrip("/")
    host = regex.split("[:/]", address)[0]
    on_host = either([{"term": {"host": host}}, {"wildcard": {"host": {"value": "*." + _literal(host)}}}])
    return either(
        [{"term": {"site": value}}, on_host if host == address else every([on_host, url_like("", address, "")])]
    )


def url_like(*pieces: str) -> Query:
    """URLs that are these pieces of text with anything between them, in any letter case."""
    encoded = [quote(piece, safe="!#$%&'()*+,/:;=?@[]") for piece in pieces]
    patterns = dict.fromkeys("*".join(map(_literal, each)) for each in (pieces, encoded))
    return either([{"wildcard": {"url": {"value": pattern, "case_insensitive": True}}} for pattern in patterns])


def _literal(text: str) -> str:
    return regex.sub(r"[*?\\]", r"\\\g<0>", text)


def either(queries: list[Query]) -> Query:
    return queries[0] if len(queries) == 1 else {"bool": {"should": queries, "minimum_should_match": 1}}


def every(queries: list[Query]) -> Query:
    return queries[0] if len(queries) == 1 else {"bool": {"filter": queries}}
