"""What only the sites can tell of a query: its language, which operators are text, and whether a typo matters."""

import itertools
from collections.abc import Sequence

from msgspec.structs import replace

from catalog.index import lookalikes
from catalog.language import dictionary, languages, words
from catalog.search.corpus import Corpus, Query
from catalog.search.model import Reading
from catalog.search.query import operators
from catalog.search.query.operators import Doubt
from catalog.search.query.parser import Parsed, with_text
from catalog.search.query.syntax import Node, Phrase, Word, all_of, wanted_words
from catalog.search.query.tokens import split_words
from catalog.search.scoring.matching import either, every, matching, phrase_in
from catalog.search.scoring.questions import Question
from catalog.search.vocabulary import slips

MAX_RIVALS = 3  # languages whose dictionaries are asked about a query
MAX_NEIGHBOURS = 6  # words of a query, of which a page that writes -word must hold one
TELLING = 2  # stop words show a language. One may be a name in another, as in MIT license


def language_of(corpus: Corpus, parsed: Parsed) -> str:
    """The analyzer of that one of the pages' languages in which the query is written, or nothing if that is unclear."""
    typed = {word.joined for word in wanted_words(parsed.tree) if word.joined} if parsed.tree else set()
    folded, names = set(map(words.fold, typed)), corpus.main_analyzers()
    votes = {name: len(folded & languages.stop_words(name)) for name in names}
    if len(names) < 2 or not (most := max(votes.values())):
        return ""
    rivals = [name for name in names if votes[name] == most or (most < TELLING and name == names[0])]
    if len(rivals) == 1:
        return rivals[0] if most >= TELLING else ""
    known = {name: sum(dictionary.is_word(word, name) for word in typed) for name in rivals[:MAX_RIVALS]}
    first, second, *_ = sorted(known, key=lambda name: -known[name])
    return first if known[first] > known[second] and votes[first] else ""


def understand(corpus: Corpus, parsed: Parsed) -> tuple[Parsed, list[Reading]]:
    """The query as it was meant, and what the visitor should be told of that."""
    if as_text := _meant_as_text(corpus, parsed):
        parsed = with_text(parsed, {doubt.start for doubt in as_text})
    return parsed, operators.readings(parsed, parsed.tree, as_text) if parsed.tree else []


def _meant_as_text(corpus: Corpus, parsed: Parsed) -> list[Doubt]:
    if not parsed.tree or not (doubts := operators.doubts_in(parsed)):
        return []
    certain = []
    if operators.in_capitals(parsed) and not operators.lists_alternatives(parsed):
        certain = [doubt for doubt in doubts if doubt.operator != "-"]
    # An OR between small letters stands out as an operator.
    asked = [each for each in doubts if each.excludes or (each.before.isupper() and each.after.isupper())]
    asked = [doubt for doubt in asked if doubt not in certain]
    neighbours = _telling(corpus, wanted_words(parsed.tree))[:MAX_NEIGHBOURS]
    counts = corpus.count([_written(doubt, neighbours, corpus.main_analyzers(1)) for doubt in asked])
    return sorted([*certain, *itertools.compress(asked, counts)], key=lambda doubt: doubt.start)


def _written(doubt: Doubt, neighbours: Sequence[Word], analyzers: Sequence[str]) -> Query:
    """The pages that write it that way. Unless it is one letter, they must have to do with the rest of the query."""
    if not doubt.excludes:
        stretch = (split_words(doubt.before)[-1], Word(doubt.operator), split_words(doubt.after)[0])
        return phrase_in("text", Phrase(tuple(Word(word.text[: words.MAX_LETTERS]) for word in stretch)))
    written: Query = {"term": {"lookalikes": lookalikes.key_of(doubt.operator, doubt.after)}}
    if not neighbours or (doubt.operator == "-" and len(split_words(doubt.after)[0].joined) == 1):
        return written
    return every([written, either([matching(word, analyzers) for word in neighbours])])


def needs_correction(corpus: Corpus, question: Question, typed: Node, corrected: Node) -> bool:
    """Whether a sentence does: its best page has a new word, or it had a plain slip and that page is not its answer."""
    before, after = ({word.joined: word for word in wanted_words(tree)} for tree in (typed, corrected))
    new = [after[text] for text in after.keys() - before.keys()]
    if new and question.best_page_has_any(new):
        return True
    if not any(slips.is_usual(text, word.joined, 1) for text in before.keys() - after.keys() for word in new):
        return False
    rest = [replace(word, in_title=True) for word in _telling(corpus, list(after.values())) if word not in new]
    return len(rest) < 2 or not question.best_page_has_any([all_of(*rest)])


def _telling(corpus: Corpus, typed: Sequence[Word]) -> list[Word]:
    stopped = {word for name in corpus.main_analyzers(1) for word in languages.stop_words(name)}
    return [word for word in typed if word.is_plain and words.fold(word.joined) not in stopped]
