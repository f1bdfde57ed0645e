"""simplemma's lists of word forms, each with its lemma. A list is read when it is first needed, and then kept."""

import bisect
import functools
import re
import threading
from collections import defaultdict
from collections.abc import Mapping

from simplemma.strategies.dictionaries import DefaultDictionaryFactory, StreamDictionaryFactory

from catalog.language import languages

# A packed list takes a sixth of the memory and answers ten times as slowly. The English one is small.
_PLAIN, _PACKED = DefaultDictionaryFactory(1), StreamDictionaryFactory(64)
_READING = threading.Lock()


def is_word(word: str, analyzer: str) -> bool:
    """In any letter case. A language without a dictionary has no words."""
    return bool(lemmas(word.lower(), analyzer))


@functools.lru_cache(maxsize=65536)
def lemmas(word: str, analyzer: str) -> tuple[str, ...]:
    """Of a word in small letters, read as it is and as a name or a German noun. They keep their capitals."""
    entries = _entries(analyzer)
    found = (entries.get(word), entries.get(word.capitalize()), _irregular(analyzer).get(word))
    return tuple(dict.fromkeys(filter(None, found)))


def forms(lemma: str, analyzer: str) -> list[str]:
    """This and `derived` read the whole dictionary, so they are for a small one."""
    return _turned_round(analyzer)[0].get(lemma, "").split()


def derived(root: str, analyzer: str) -> list[str]:
    """The words that are this root with suffixes."""
    listed = _turned_round(analyzer)[1]
    first, last = (bisect.bisect_left(listed, edge) for edge in (root, root + "\U0010ffff"))
    suffixes = re.compile(f".?(?:{'|'.join(languages.listed(analyzer, 'suffixes'))})*")
    return [word for word in listed[first:last] if suffixes.fullmatch(word, len(root))]


@functools.cache
def _irregular(analyzer: str) -> dict[str, str]:
    return {form: lemma for lemma, form in (pair.split(">") for pair in languages.listed(analyzer, "irregular"))}


@functools.cache
def _turned_round(analyzer: str) -> tuple[dict[str, str], list[str]]:
    """The forms of each lemma, and all the words in order."""
    found: dict[str, str] = defaultdict(str)
    listed = []
    for form, lemma in (*_entries(analyzer).items(), *_irregular(analyzer).items()):
        if form.islower() and form.isalpha():
            listed.append(form)
            if form != lemma:
                found[lemma] += " " + form
    return dict(found), sorted(listed)


@functools.cache
def _entries(analyzer: str) -> Mapping[str, str]:
    if not (name := languages.dictionary_of(analyzer)):
        return {}
    with _READING:
        return (_PLAIN if name == "en" else _PACKED).get_dictionary(name)
