"""The words of a site that may be related to a typed one, from the engine's list of them for each language.

The list has the words of barred pages too. Those are taken out, or they would decide what else a word finds.
"""

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from catalog.language import languages, words
from catalog.search.corpus import Corpus

Key = TypeVar("Key", bound=Hashable)

MAX_FOUND = 2000  # for one pattern
_ROOT = 10  # letters; the engine refuses a pattern of more than 1,000 characters
_ENDING, _SHORT = 12, 5
_LAST_VOWELS = re.compile("(?<=.)[aeiouyаеиіоуыэюяє]+(?=[^aeiouyаеиіоуыэюяє]+[aeiouyаеиіоуыэюяє]*$)")
_TWO_CONSONANTS = re.compile(".[aeiouyаеиіоуыэюяє]*.?")
_DIGRAPHS = {"ss": "ß", "ae": "æäa", "oe": "œöøo", "ue": "üu", "th": "þ", "aa": "å"}  # a lemma may lack the umlaut
_LETTER = re.compile("|".join([*_DIGRAPHS, "."]))


def look_up(corpus: Corpus, wanted: Mapping[Key, tuple[str, str | list[str]]]) -> dict[Key, list[str]]:
    """For each analyzer with a pattern, or with a list of words, those that its pages have. It takes one request."""
    if not wanted:
        return {}
    # No page is matched and none need be, so the engine reads only its sorted list of the words.
    terms = [
        {"terms": {"field": f"vocabulary.{analyzer}", "include": include, "min_doc_count": 0, "size": MAX_FOUND}}
        for analyzer, include in wanted.values()
    ]
    aggs = {str(place): each for place, each in enumerate(terms)}
    found = corpus.ask({"size": 0, "query": {"term": {"analyzer": ""}}, "aggs": aggs})["aggregations"]
    listed = {key: [each["key"] for each in found[str(place)]["buckets"]] for place, key in enumerate(wanted)}
    if corpus.is_whole:
        return listed
    shown = corpus.shown_words(set().union(*listed.values()))
    return {key: [word for word in its if word in shown] for key, its in listed.items()}


def starting_like(lemmas: Iterable[str], analyzer: str) -> str:
    """The pattern for their forms. The end of a word changes, and often the vowel before it: stół, stole; pies, psa."""
    roots, short = [], []
    others = [pair.split(">") for pair in map(words.fold, languages.listed(analyzer, "other_roots"))]
    infixes, prefixes = "".join(languages.listed(analyzer, "infixes")), languages.listed(analyzer, "prefixes")
    for lemma in sorted(map(words.fold, lemmas))[:3]:
        shortest = _TWO_CONSONANTS.match(lemma)
        root = lemma[: max(len(lemma) - 3, min(3, len(lemma) - 1), shortest.end() if shortest else 0)][:_ROOT]
        roots.append(".{0,2}".join(map(_however_accented, _LAST_VOWELS.split(root, 1))))
        roots += [_however_accented(other) for its, other in others if its == lemma]
        if infixes:
            roots.append(f"[{infixes}]?".join(map(_however_accented, lemma[:3])))
        elif 3 < len(lemma) <= _SHORT and not prefixes:  # little of it is sure to stay: ręka, ręce; stad, steden
            short.append(f"|{_however_accented(lemma[:2])}.{{2,{len(lemma)}}}")
    before = "|".join([*prefixes, *languages.listed(analyzer, "augments")])
    start = (f"({before})?" if before else "") + f"({'|'.join(dict.fromkeys(roots))})"
    return f"{start}.{{0,{_ENDING}}}{''.join(dict.fromkeys(short))}"


def holding(lemmas: Iterable[str]) -> str:
    """The pattern for the compounds that may have one of these as a part."""
    roots = {lemma[: max(3, len(lemma) - 2)][:_ROOT] for lemma in sorted(map(words.fold, lemmas))[:3]}
    return f".*({'|'.join(map(_however_accented, sorted(roots)))}).*"


def spelt_in(compound: str, part: str) -> list[str]:
    """The stretches that may be this part with other accents, or with one letter for two."""
    return [found[0] for found in re.finditer(_however_accented(words.fold(part)), compound)]


@functools.lru_cache(maxsize=4096)
def _however_accented(folded: str) -> str:
    def letters(text: str) -> str:
        return "".join(f"[{each}{_accented()[each]}]" if each in _accented() else each for each in text)

    pattern = "".join(
        f"({letters(each)}|[{_DIGRAPHS[each]}])" if each in _DIGRAPHS else letters(each)
        for each in _LETTER.findall(folded)
    )
    return re.sub("(?<=[б-ш])(?=[яюєї])", "'?", pattern)  # folding drops the apostrophe of Ukrainian


@functools.cache
def _accented() -> dict[str, str]:
    found: dict[str, str] = defaultdict(str)
    for letter in map(chr, itertools.chain(range(0xDF, 0x180), range(0x218, 0x21C), range(0x390, 0x6D0))):
        if letter.isalpha() and letter == letter.lower() and (folded := words.fold(letter)) != letter:
            found[folded] += letter
    return dict(found)
