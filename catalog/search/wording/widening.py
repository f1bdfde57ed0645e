"""Give each word of a tree all that may stand for it on a page."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from msgspec.structs import replace

from catalog.language import kinship, korean, words
from catalog.search.corpus import Corpus, Memo, Query, Tallies
from catalog.search.query.syntax import And, Leaf, Node, Or, Spelling, Word, map_leaves, walk, wanted_words
from catalog.search.scoring.matching import matching
from catalog.search.wording import spellings
from catalog.search.wording.families import families

COUNTED_LANGUAGES = 4

_WIDENED: Memo[Node] = Memo(500)  # one search makes several plans


def widen(corpus: Corpus, tree: Node) -> Node:
    """Phrases, word* and word~ mean what they say. An excluded word is excluded in every form."""
    if not (analyzers := corpus.main_analyzers(1)):
        return tree
    key = (corpus.stamp, analyzers[0], tree)
    return _WIDENED.get(key) or _WIDENED.put(key, _with_spellings(corpus, _with_families(corpus, tree), analyzers[0]))


def pages_with(corpus: Corpus, texts: Sequence[str]) -> dict[str, int]:
    """How many live pages hold each word in any form, or else in its commonest other spelling."""
    holding, analyzers = _holding(corpus, texts), corpus.main_analyzers(1) if corpus.widened() else []
    others = {text: [each for name in analyzers for each in spellings.of_one(text, name)] for text in texts}
    used = spellings.in_use(corpus, itertools.chain(*others.values()), holding)
    counts = zip(dict.fromkeys(texts), corpus.tally(holding).values(), strict=True)
    return {text: max([count, *(used.get(each, 0) for each in others[text])]) for text, count in counts}


def is_known_absent(corpus: Corpus, word: Word) -> bool:
    """Of a word that was widened. It asks the engine nothing."""
    is_counted = word.is_plain and not (word.spellings or word.codes) and len(corpus.analyzers()) <= COUNTED_LANGUAGES
    return is_counted and corpus.tallied(_key(corpus, word)) == 0


def _holding(corpus: Corpus, texts: Sequence[str]) -> Tallies:
    """These words one by one, not as neighbours."""
    tree: Node = Or(tuple(map(Word, dict.fromkeys(texts))))
    newer = corpus.widened()

    def query(word: Word) -> Query:
        codes = tuple(code for _, code in spellings.codes_of([word])) if newer else ()
        return matching(replace(word, codes=codes), corpus.main_analyzers(COUNTED_LANGUAGES))

    typed = wanted_words(_with_families(newer, tree) if newer and texts else tree)
    return {_key(corpus, word): functools.partial(query, word) for word in typed}


def _key(corpus: Corpus, word: Word) -> Hashable:
    return "word", corpus.spoken, word.text, word.families


def has_compound(corpus: Corpus, tree: Node) -> bool:
    """Whether a search that settles for some of the words would look for the halves of one."""
    newer = corpus.widened()
    return bool(newer and any(word.halves for word in wanted_words(_with_families(newer, tree))))


def _with_families(corpus: Corpus, tree: Node) -> Node:
    typed = {word: words.unpointed(word.joined) for word in _plain_words(tree) if word.joined}
    found = families(corpus, list(typed.values()))

    def widened(leaf: Leaf) -> Leaf:
        if not isinstance(leaf, Word) or not (own := found[typed[leaf]] if leaf in typed else ()):
            return leaf
        halves = (kinship.halves(typed[leaf], family.analyzer) for family in own)
        return replace(leaf, families=own, halves=next(filter(None, halves), ()))

    return map_leaves(tree, widened, into_exclusions=True)


def _with_spellings(corpus: Corpus, tree: Node, analyzer: str) -> Node:
    """A page with daycare has both day and care, so each of the two words gets that spelling."""
    tried: dict[Word, list[Spelling]] = defaultdict(list)
    codes: dict[Word, list[str]] = defaultdict(list)
    runs = list(_runs(tree))
    for run in runs:
        for stretch, spelling in spellings.of_neighbours(run, analyzer):
            for word in stretch:
                tried[word].append(spelling)
    for word in _plain_words(tree):
        tried[word] += spellings.of_one(word.text, analyzer)
    for run in [*runs, *([word] for word in _plain_words(tree))]:
        for stretch, code in spellings.codes_of(run):
            for word in stretch:
                codes[word].append(code)
    # Ranking is about to ask the sample how rare the words are.
    texts = [each.text for word in wanted_words(tree) for each in (word, *word.steps) if corpus.sample() is corpus]
    used = spellings.in_use(corpus, itertools.chain(*tried.values()), _holding(corpus, texts))

    def widened(leaf: Leaf) -> Leaf:
        if not isinstance(leaf, Word):
            return leaf
        own = tuple(dict.fromkeys(each for each in tried[leaf] if each in used))
        return replace(leaf, spellings=own, codes=tuple(dict.fromkeys(codes[leaf])))

    return map_leaves(_without_loose_particles(tree), widened, into_exclusions=True)


def _plain_words(tree: Node) -> list[Word]:
    return [node for node in walk(tree, into_exclusions=True) if isinstance(node, Word) and node.is_plain]


def _runs(tree: Node) -> Iterator[list[Word]]:
    """Plain words that were typed one after the other."""
    for node in walk(tree):
        if isinstance(node, And):
            for plain, run in itertools.groupby(node.children, lambda each: isinstance(each, Word) and each.is_plain):
                yield from [[word for word in run if isinstance(word, Word)]] if plain else []


def _without_loose_particles(tree: Node) -> Node:
    """After a word in another script, as in PDF를, a Korean particle is read as a word of its own."""
    if not isinstance(tree, And):
        return tree
    ends = {word.start + len(word.text) for word in _plain_words(tree)}
    loose = {word for word in _plain_words(tree) if word.start in ends and korean.is_particle(word.text)}
    return And(tuple(child for child in tree.children if child not in loose))
