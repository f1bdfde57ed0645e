"""Thai has no spaces between its words. The engine has a dictionary that finds them."""

import regex
from msgspec.structs import replace

from catalog.language import languages, words
from catalog.search.corpus import Corpus, Memo
from catalog.search.query.syntax import Leaf, Node, Word, all_of, map_leaves
from catalog.search.wording.spellings import in_use

_THAI = regex.compile(r"\p{Thai}{4,}")
_SCRAP = 2  # characters: what is left of a name that the dictionary lacks
_PIECES: Memo[list[str]] = Memo(10_000)


def break_words(corpus: Corpus, tree: Node) -> Node:
    """Each run of Thai as its words, all of which are needed. A phrase and an exclusion stay whole."""

    def broken(leaf: Leaf) -> Node:
        if not isinstance(leaf, Word) or not _THAI.fullmatch(leaf.text) or len(found := _words(corpus, leaf.text)) < 2:
            return leaf
        return all_of(*(replace(leaf, text=text, is_broken_out=True) for text in found))

    return map_leaves(tree, broken)


def _words(corpus: Corpus, text: str) -> list[str]:
    if not (pieces := _PIECES.get(text)):
        tokens = [token["token"] for token in corpus.analyze({"tokenizer": "thai", "text": text})]
        pieces = _PIECES.put(text, tokens)
    return _mended(corpus, pieces)


def _mended(corpus: Corpus, pieces: list[str]) -> list[str]:
    """A name falls into scraps and chance words. A scrap joins those of its neighbours that it has on some page."""
    spans = [_spans(pieces, place) for place, piece in enumerate(pieces) if _is_scrap(piece)]
    spelt = {span: words.parts("".join(pieces[slice(*span)])) for each in spans for span in each}
    used = in_use(corpus, spelt.values())
    joints: set[int] = set()
    for likely in filter(None, spans):
        first, last = next((span for span in likely if spelt[span] in used), likely[-1])
        joints.update(range(first + 1, last))
    return "".join(piece if place in joints else " " + piece for place, piece in enumerate(pieces)).split()


def _is_scrap(piece: str) -> bool:
    return len(piece) <= _SCRAP and piece not in languages.stop_words("th")


def _spans(pieces: list[str], place: int) -> list[tuple[int, int]]:
    """A piece with both neighbours, or with one. No stop word is part of a name."""
    return [
        (first, last)
        for first, last in ((place - 1, place + 2), (place, place + 2), (place - 1, place + 1))
        if first >= 0 and last <= len(pieces) and languages.stop_words("th").isdisjoint(pieces[first:last])
    ]
