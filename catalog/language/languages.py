"""What es_mappings/languages.json says of each language: its stemmer, dictionary, affixes and stop words."""

import functools
import unicodedata
from collections import Counter
from typing import Any, Literal

import es_mappings
from catalog.language.words import fold

Listing = Literal[
    "affixes",  # they look like parts of a compound, and are none
    "augments",  # a form may start with one: gemacht
    "derivations",  # e>ion makes creation of create
    "endings",  # the commonest
    "infixes",  # letters that a form may put between those of its root, as an Arabic plural does
    "irregular",  # leaf>leaves: forms that the dictionary gives to another lemma
    "joints",  # they stand between the parts of a compound
    "other_roots",  # człowiek>ludz: how some forms of a lemma start
    "particles",  # short words that are written as one with the word before them, always or at times
    "prefixes",  # short words that are written as one with the next
    "suffixes",  # the pieces of what the stemmer takes off
]

ASSUMED = "en"  # for a page that neither declares nor shows its language
_ALIASES = {"nb": "no", "nn": "no", "iw": "he", "bs": "hr", "sr": "hr"}
_LANGUAGES = es_mappings.load("languages")
_SAMPLE_CHARACTERS = 1500
_TELLING_WORDS = 4
_MOST_LONE_LETTERS = 10  # more make an alphabet, as on an A to Z page. Czech prose has eight words of one letter


def analyzer_of(language: str) -> str:
    """The name of the analyzer for pages in this language, and of their fields under `stemmed`."""
    language = _ALIASES.get(language, language or ASSUMED)
    return language if language in _LANGUAGES else "other"


@functools.cache
def stop_words(analyzer: str) -> frozenset[str]:
    """Folded."""
    return frozenset(fold(_LANGUAGES[analyzer]["stop_words"]).split())


def elisions(analyzer: str) -> list[str]:
    """The short words that an apostrophe joins to the next one."""
    return str(_LANGUAGES[analyzer].get("elisions", "")).split()


@functools.cache
def listed(analyzer: str, key: Listing) -> tuple[str, ...]:
    return tuple(_LANGUAGES[analyzer].get(key, "").split())


def dictionary_of(analyzer: str) -> str:
    """simplemma's name for the language, or nothing."""
    return str(_LANGUAGES[analyzer].get("dictionary", ""))


def has_stemmer(analyzer: str) -> bool:
    return "stemmers" in _LANGUAGES[analyzer]


def lists_vocabulary(analyzer: str) -> bool:
    """Whether its pages list their words. The English dictionary is small enough to give every form of a lemma."""
    return dictionary_of(analyzer) not in ("", "en")


def is_in_script(word: str, analyzer: str) -> bool:
    """Whether it starts with a letter of the language's dictionary."""
    script = _LANGUAGES[analyzer].get("script", "Latin")
    return unicodedata.name(word[0], "").startswith(script.upper())


def guess(text: str) -> str:
    """The language whose stop words the text clearly uses most, or nothing."""
    users = _languages_by_stop_word()
    words = set(text[:_SAMPLE_CHARACTERS].lower().split())
    if len(letters := {word for word in words if len(word) == 1 and word.isalpha()}) > _MOST_LONE_LETTERS:
        words -= letters
    votes = Counter(name for word in words for name in users.get(word, ()))
    (first, most), (_, second), *_ = [*votes.most_common(2), ("", 0), ("", 0)]
    return first if most >= _TELLING_WORDS and most > second else ""


@functools.cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    users: dict[str, list[str]] = {}
    for name, language in _LANGUAGES.items():
        for word in language["stop_words"].split():
            users.setdefault(word, []).append(name)
    return users


def add_analyzers(analysis: dict[str, Any]) -> None:
    """A word is stemmed with and without its accents: stemmers need them, and visitors leave them out."""
    for name, language in _LANGUAGES.items():
        filters = ["humps", "shortened", "cjk_width", "small_letters" if name == "el" else "lowercase"]
        filters += [*language.get("filters", []), "with_and_without_accents"]
        stemmers = {f"{stemmer}_stems": stemmer for stemmer in language.get("stemmers", [])}
        analysis["filter"] |= {key: {"type": "stemmer", "language": stemmer} for key, stemmer in stemmers.items()}
        if len(stemmers) > 1:  # a thorough one that needs its accents, beside a light one that does not
            both = {"type": "multiplexer", "filters": list(stemmers), "preserve_original": False}
            analysis["filter"][f"{name}_stems"] = both
            filters.append(f"{name}_stems")
        else:
            filters += stemmers
        filters += ["asciifolding", "remove_duplicates"]
        analysis["analyzer"][name] = {"char_filter": ["marks"], "tokenizer": "compounds", "filter": filters}
