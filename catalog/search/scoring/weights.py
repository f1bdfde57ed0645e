"""How much each word of a query counts.

The fields' similarities leave rarity out. It is measured here instead, once for all fields and sites, so that scores
compare across sites and a word that is common in the text does not pass for rare in a title.
"""

import math
from collections.abc import Sequence

import msgspec

from catalog.search.corpus import Corpus
from catalog.search.query.syntax import Node, Phrase, Synonyms, Word, walk, wanted_words
from catalog.search.wording.widening import pages_with

STOP_WORD_SHARE = 0.1
SYNONYM_SHARE = 0.7
STEPS_SHARE = 0.7
ABSENT = 0.01
FLOOR = 2.0  # even a word that is on every page says something by being in a title


class Weighted(msgspec.Struct, frozen=True):
    term: Word | Phrase
    weight: float


def rarities(corpus: Corpus, trees: Sequence[Node], *, loose: bool) -> dict[str, float]:
    """By the text of each word. In a `loose` query, a word that no page has would only dilute the others."""
    typed = [each for tree in trees for word in wanted_words(tree) for each in (word, *word.steps)]
    texts = list(dict.fromkeys(word.text for word in typed))
    if len(texts) < 2:
        return dict.fromkeys(texts, 1.0)
    sample = corpus.sample()
    pages, counts = sample.analyzers().total(), pages_with(sample, texts)
    rarity = {text: FLOOR + math.log((pages + 1) / (count + 1)) for text, count in counts.items()}
    if loose:
        stand_ins = [word for word in typed if not word.is_plain]
        stand_ins += [
            word for tree in trees for each in walk(tree) if isinstance(each, Synonyms) for word in wanted_words(each)
        ]
        unseen = {text for text in texts if not counts[text]} - {word.text for word in stand_ins}
        rarity |= {text: ABSENT for text, count in pages_with(corpus, sorted(unseen)).items() if not count}
    return rarity


def weigh(tree: Node, rarity: dict[str, float], main_analyzer: str) -> list[Weighted]:
    """The terms to rank and to mark, the weightiest first. The weights of the typed words add up to 1."""

    def weight(word: Word) -> float:
        return rarity[word.text] * (STOP_WORD_SHARE if main_analyzer in word.optional_in else 1)

    typed = wanted_words(tree)
    total = sum(map(weight, typed))
    terms = [Weighted(word, weight(word) / total) for word in typed]
    for word in typed:
        share = STEPS_SHARE * weight(word) / total / sum(map(weight, word.steps or (word,)))
        terms += [Weighted(step, weight(step) * share) for step in word.steps]
    for node in walk(tree):
        if isinstance(node, Synonyms):
            share = SYNONYM_SHARE * sum(map(weight, wanted_words(node))) / total
            terms += [Weighted(other, share) for other in node.others]
        elif isinstance(node, Phrase) and len(node.words) > 1:
            terms.append(Weighted(node, sum(map(weight, node.words)) / total))
    return sorted(terms, key=lambda term: -term.weight)
