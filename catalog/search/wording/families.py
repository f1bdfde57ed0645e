"""A word's family in each language of the pages: its forms, what is derived from it, and its compounds."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

from msgspec.structs import replace

from catalog.language import dictionary, kinship, languages, words
from catalog.search.corpus import Corpus, Memo
from catalog.search.query.syntax import Family
from catalog.search.wording import site_words

MAX_LANGUAGES = 8
MAX_LOOKUPS = 32  # words times languages
MAX_FORMS, MAX_COMPOUNDS = 100, 300  # the shortest are kept

Key = tuple[str, str]  # a word and an analyzer

_TWO_LETTERS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "å": "aa", "ø": "oe", "æ": "ae"})
_FAMILIES: Memo[Family] = Memo(20_000)


def families(corpus: Corpus, typed: Sequence[str]) -> dict[str, tuple[Family, ...]]:
    """Of words in small letters. What is not remembered takes a few small requests for all of them."""
    keys = [
        (word, analyzer)
        for analyzer in corpus.main_analyzers(MAX_LANGUAGES)
        for word in dict.fromkeys(typed)
        if _may_have_one(word, analyzer)
    ][:MAX_LOOKUPS]
    known = {key: family for key in keys if (family := _FAMILIES.get(_grounds(corpus, key)))}
    for key, family in _study(corpus, [key for key in keys if key not in known]).items():
        known[key] = _FAMILIES.put(_grounds(corpus, key), family)
    return {word: tuple(known[key] for key in keys if key[0] == word) for word in typed}


def _grounds(corpus: Corpus, key: Key) -> Hashable:
    return (corpus.stamp, key) if languages.lists_vocabulary(key[1]) else key


def _may_have_one(word: str, analyzer: str) -> bool:
    return (
        bool(languages.dictionary_of(analyzer) and words.vocabulary(word) == [word])
        and languages.is_in_script(word, analyzer)
        and words.fold(word) not in languages.stop_words(analyzer)
    )


def _study(corpus: Corpus, keys: list[Key]) -> dict[Key, Family]:
    stems = _stems(corpus, {key: [] for key in keys})
    roots = {(word, analyzer): _root(word, stems[analyzer][word]) for word, analyzer in keys}
    neighbours, longer = _candidates(corpus, roots)
    lemmas = {key: _lemmas(*key, neighbours[key]) for key in keys}
    forms = {
        key: _shortest(
            {*lemmas[key], *(each for each in neighbours[key] if lemmas[key] & kinship.lemmas(each, key[1]))}, MAX_FORMS
        )
        for key in keys
    }
    likely = {key: _stemmed_alike(key[1], roots[key], neighbours[key]) for key in keys}
    stems = _stems(corpus, {key: forms[key] + likely[key] for key in keys})
    compounds = _compounds(corpus, longer, forms)
    found = {}
    for key in keys:
        word, analyzer = key
        own, stem = forms[key], stems[analyzer]
        alike = [each for each in likely[key] if each not in own and stem[each] & stem[word]]
        if not languages.has_stemmer(analyzer) and len(word) > 3:
            alike = [each for each in neighbours[key] if kinship.differ_in_ending(word, each, analyzer)]
            alike = [each for each in alike if len(word) > 4 or not dictionary.is_word(each, analyzer)]
        strangers = [each for each in alike if kinship.are_strangers(word, each, analyzer)]
        kin = _folded(each for each in alike if each not in strangers and each not in own)
        prefixed = [each for each in neighbours[key] if not set(own).isdisjoint(kinship.unprefixed(each, analyzer))]
        other_stems = frozenset().union(*(stem[each] for each in own))
        family = Family(
            analyzer,
            forms=_folded(own),
            stems=tuple(sorted(other_stems)) if other_stems - stem[word] else (),
            kin=kin,
            compounds=_folded(each for each in (*compounds.get(key, ()), *prefixed) if each not in own),
            strangers=tuple(each for each in _folded(strangers) if each not in (*_folded(own), *kin)),
        )
        is_simple = not (family.stems or family.compounds or family.strangers) and word.isascii()
        found[key] = replace(family, is_as_stemmed=is_simple and not languages.lists_vocabulary(analyzer))
    return found


def _candidates(corpus: Corpus, roots: Mapping[Key, str]) -> tuple[dict[Key, list[str]], dict[Key, list[str]]]:
    """The words that start like each, and those that hold it. A small dictionary saves its pages a list of words."""
    patterns: dict[tuple[Key, str], tuple[str, str | list[str]]] = {}
    listed = {}
    for (word, analyzer), root in roots.items():
        lemmas = kinship.lemmas(word, analyzer)
        if not languages.lists_vocabulary(analyzer):
            forms = [form for lemma in lemmas for form in dictionary.forms(lemma, analyzer)]
            if len(root) > 2 and not dictionary.is_word(word, analyzer):
                forms += [root + ending for ending in ("", *languages.listed(analyzer, "endings"))]
            listed[word, analyzer] = forms + (dictionary.derived(root, analyzer) if len(root) > 1 else [])
        else:
            patterns[(word, analyzer), "start"] = analyzer, site_words.starting_like(lemmas, analyzer)
            if languages.listed(analyzer, "joints") and len(word) >= kinship.SHORTEST_PART:
                patterns[(word, analyzer), "hold"] = analyzer, site_words.holding(lemmas)
    found = site_words.look_up(corpus, patterns)
    neighbours = {key: listed[key] if key in listed else found[key, "start"] for key in roots}
    return neighbours, {key: found[key, "hold"] for key in roots if (key, "hold") in found}


def _lemmas(word: str, analyzer: str, neighbours: list[str]) -> frozenset[str]:
    """A word that was typed without its accents, or with ue for ü, is read as the site's words or lemmas spell it."""
    unknown = [] if dictionary.is_word(word, analyzer) else neighbours
    written = {each for neighbour in unknown for each in kinship.lemmas(neighbour, analyzer)}
    spelt = [each for each in written if words.fold(word) in (words.fold(each), each.translate(_TWO_LETTERS))]
    return frozenset().union(*(kinship.lemmas(each, analyzer) for each in (word, *spelt)))


def _is_respelt(written: str, typed: str) -> bool:
    """Straße for Strasse, and Müll for Muell. A vowel that only lacks its dots is often another word: Bar, Eisbär."""
    return written.translate(_TWO_LETTERS) == typed.translate(_TWO_LETTERS)


def _root(word: str, stems: frozenset[str]) -> str:
    """How every word with one of its stems starts."""
    return (folded := words.fold(word))[: words.shared_start(folded, *stems)]


def _stemmed_alike(analyzer: str, root: str, neighbours: list[str]) -> list[str]:
    """Those that may have a word's stem, where the language has a way to tell kin from strangers."""
    if not languages.listed(analyzer, "derivations"):
        return []
    return _shortest((each for each in neighbours if words.fold(each).startswith(root)), MAX_FORMS)


def _stems(corpus: Corpus, wanted: Mapping[Key, list[str]]) -> dict[str, dict[str, frozenset[str]]]:
    by_analyzer: dict[str, set[str]] = defaultdict(set)
    for (word, analyzer), others in wanted.items():
        by_analyzer[analyzer].update([word, *others])
    return {analyzer: corpus.stems(analyzer, listed) for analyzer, listed in by_analyzer.items()}


def _compounds(corpus: Corpus, longer: Mapping[Key, list[str]], forms: Mapping[Key, list[str]]) -> dict[Key, list[str]]:
    """Those whose other parts are words too: of the dictionary, or else of the site."""
    readings = {
        key: {each: _readings(each, forms[key], key[1]) for each in _shortest(found, 3 * MAX_COMPOUNDS)}
        for key, found in longer.items()
    }
    parts = {key: {part for ways in each.values() for way in ways for part in way} for key, each in readings.items()}
    listed = {key: {part for part in parts[key] if dictionary.is_word(part, key[1])} for key in parts}
    # A site has many a scrap of three letters that is no word.
    doubtful = {key: [part for part in parts[key] - listed[key] if len(part) > 3] for key in parts}
    used = site_words.look_up(corpus, {key: (key[1], each) for key, each in doubtful.items() if each})
    found = {}
    for key, candidates in readings.items():
        real = listed[key].union(used.get(key, ()))
        found[key] = [each for each, ways in candidates.items() if any(map(real.issuperset, ways))][:MAX_COMPOUNDS]
    return found


def _readings(compound: str, forms: list[str], analyzer: str) -> list[tuple[str, ...]]:
    """A first part may lose its last vowel: Schule, Schulbus; skola, skolbuss."""
    heads = {form for form in forms if len(form) >= kinship.SHORTEST_PART}
    heads |= {form[:-1] for form in heads if len(form) > 4 and form[-1] in "ae" and compound.startswith(form[:-1])}
    heads |= {each for head in heads for each in site_words.spelt_in(compound, head) if _is_respelt(each, head)}
    return kinship.other_parts(compound, frozenset(heads), analyzer)


def _shortest(found: Iterable[str], most: int) -> list[str]:
    return sorted(found, key=lambda word: (len(word), word))[:most]


def _folded(found: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(words.fold, found)))
