"""The forms of a query's words. Only the unstemmed text knows how often they occur."""

from collections.abc import Iterator, Mapping, Sequence

from catalog.language import languages, words
from catalog.search.corpus import Corpus
from catalog.search.query.syntax import Word

Forms = Mapping[Word, str]  # each word's forms as the `alternatives` analyzer reads them: copy|copies|copied


def forms_of(corpus: Corpus, analyzer: str, typed: Sequence[Word]) -> Forms:
    """For a query of several words, its stop words aside. The language's stemmer decides which guesses are forms."""
    plain = [word for word in typed if word.is_plain and word.joined and not words.is_unspaced(word.joined)]
    telling = [word for word in dict.fromkeys(plain) if analyzer not in word.optional_in]
    if len(telling) < 2:
        return {}
    guesses = {word: list(dict.fromkeys(_guesses(word, languages.endings(analyzer)))) for word in telling}
    stems = corpus.stems(analyzer, {guess for each in guesses.values() for guess in each})
    return {
        word: "|".join(words.fold(guess) for guess in each if guess == word.joined or stems[guess] & stems[word.joined])
        for word, each in guesses.items()
    }


def _guesses(word: Word, endings: Sequence[str]) -> Iterator[str]:
    text = word.joined
    yield text
    if len(word.parts) > 1 or not text.isalpha():
        return
    ending = max((each for each in endings if text.endswith(each) and len(text) - len(each) > 2), key=len, default="")
    root = text.removesuffix(ending)
    # A consonant may be doubled before an ending: stop, stopped.
    single = root[:-1] if ending and root[-1] == root[-2] else root
    yield from (root, single)
    yield from (start + each for start in (root, single) for each in endings)
    yield from (single + single[-1] + each for each in endings if len(each) > 1)
