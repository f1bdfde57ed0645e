"""simplemma's lists of word forms, each with its lemma. A list is read when it is first needed, and then kept."""

import functools
import threading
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
    return tuple(dict.fromkeys(filter(None, (entries.get(word), entries.get(word.capitalize())))))


@functools.cache
def _entries(analyzer: str) -> Mapping[str, str]:
    if not (name := languages.dictionary_of(analyzer)):
        return {}
    with _READING:
        return (_PLAIN if name == "en" else _PACKED).get_dictionary(name)
