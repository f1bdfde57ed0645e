"""Whether a word that the pages lack is a slip of the fingers, or just another word."""

import regex

from catalog.language import dictionary
from catalog.search.corpus import Corpus
from catalog.search.query.tokens import usual_edits

ANY_TWO_EDITS = 8  # letters. Two changes make another name of a shorter word: gitlab, gitlog
MAX_LANGUAGES = 3
MINOR = 0.1  # a language with a smaller share of the pages would only make words of typos


def is_real(corpus: Corpus, word: str) -> bool:
    """By the dictionary of the query's language or, if that is unclear, of the pages' main ones."""
    pages = corpus.analyzers()
    main = [name for name, count in pages.most_common(MAX_LANGUAGES) if count >= MINOR * pages.total()]
    return any(dictionary.is_word(word, name) for name in ([corpus.spoken] if corpus.spoken else main))


def may_be_slip(typed: str, meant: str, edits: int, *, real: bool = False) -> bool:
    if real:
        return edits == 1 and is_usual(typed, meant, edits)
    return edits <= usual_edits(typed) and (edits < 2 or len(typed) >= ANY_TWO_EDITS or is_usual(typed, meant, edits))


def is_usual(typed: str, meant: str, edits: int) -> bool:
    """Letters were swapped, doubled or missed."""
    undoubled = regex.sub(r"(.)\1", r"\1", typed) == regex.sub(r"(.)\1", r"\1", meant)
    return undoubled or sorted(typed) == sorted(meant) or len(meant) == len(typed) + edits
