"""Tree -> tree: a site's stop words and synonyms, and the looser queries of the fallbacks."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from msgspec.structs import replace

from catalog.language import languages, words
from catalog.search.query.syntax import (
    MAX_PIECES,
    And,
    Filter,
    Leaf,
    Node,
    Not,
    Or,
    Phrase,
    Synonyms,
    Word,
    all_of,
    any_of,
    leaves,
    map_leaves,
    walk,
    wanted_words,
    words_of,
)
from catalog.search.query.tokens import split_words, usual_edits
from sites.site import Site

MAX_SYNONYMS = 32  # added to one query
MAX_SIMILAR = 48  # letters, of all the words that the last fallback looks for in other spellings

Stemmer = Callable[[Collection[str]], Mapping[str, frozenset[str]]]
Entry = tuple[tuple[str, ...], list[Leaf]]


def mark_stop_words(tree: Node, site: Site, analyzers: Collection[str]) -> Node:
    """Mark each word with the languages in which a page need not hold it."""
    go_words = _folded(tuple(site.go_words))
    own = None if site.stop_words is None else _folded(tuple(site.stop_words))

    def optional_in(node: Node) -> frozenset[str]:
        if not isinstance(node, Word) or not _is_bare(node) or (word := words.fold("".join(node.parts))) in go_words:
            return frozenset()
        return frozenset(name for name in analyzers if word in (languages.stop_words(name) if own is None else own))

    def mark(node: Node) -> Node:
        if isinstance(node, Or):
            return Or(tuple(map(mark, node.children)))
        if not isinstance(node, And):
            return node
        # Stop words count where there is nothing else.
        marks = {child: optional_in(child) for child in node.children if leaves(child)}
        alone = frozenset(analyzers).intersection(*marks.values())
        return And(
            tuple(
                replace(child, optional_in=marks[child] - alone) if isinstance(child, Word) else mark(child)
                for child in node.children
            )
        )

    return mark(tree)


def add_synonyms(tree: Node, groups: Sequence[Sequence[str]], stem: Stemmer) -> Node:
    """Let each run of words that is in a group stand for the others too. The longest run wins, in any of its forms."""
    entries = _entries(tuple(map(tuple, groups)))
    typed = {_key(word) for leaf in leaves(tree) for word in words_of(leaf)}
    stems = stem(typed | {key for keys, _ in entries for key in keys})
    room = MAX_SYNONYMS
    starting: dict[str, list[int]] = defaultdict(list)  # the places of the entries, by each form of their first word
    for place, (keys, _) in enumerate(entries):
        for form in (words.fold(keys[0]), *stems[keys[0]]):
            starting[form].append(place)

    def likely(node: Node) -> list[Entry]:
        forms = (words.fold(_key(node)), *stems.get(_key(node), ())) if isinstance(node, Word) else ()
        return [entries[place] for place in sorted({place for form in forms for place in starting[form]})]

    def same(node: Node, key: str) -> bool:
        if not isinstance(node, Word) or not node.is_plain or node.in_title:
            return False
        return words.fold(_key(node)) == words.fold(key) or bool(node.joined and stems[_key(node)] & stems[key])

    def expand(nodes: tuple[Node, ...]) -> list[Node]:
        nonlocal room
        found = [(len(keys), others) for keys, others in likely(nodes[0]) if sum(map(same, nodes, keys)) == len(keys)]
        length = max((length for length, _ in found), default=0)
        others = tuple(dict.fromkeys(other for size, group in found if size == length for other in group))[:room]
        room -= len(others)
        first = Synonyms(all_of(*nodes[:length]), others) if others else descend(nodes[0])
        rest = nodes[length if others else 1 :]
        return [first, *expand(rest)] if rest else [first]

    def descend(node: Node) -> Node:
        return Or(tuple(map(visit, node.children))) if isinstance(node, Or) else node

    def visit(node: Node) -> Node:
        return all_of(*expand(node.children if isinstance(node, And) else (node,)))

    return visit(tree)


@functools.lru_cache(maxsize=256)
def _entries(groups: tuple[tuple[str, ...], ...]) -> list[Entry]:
    """Each synonym's words, with the other members of its group."""
    entries = []
    for group in groups:
        members = [tuple(found) for text in group if (found := split_words(text))]
        for member in members:
            others: list[Leaf] = [each[0] if len(each) == 1 else Phrase(each) for each in members if each != member]
            entries.append((tuple(map(_key, member)), others))
    return entries


def _key(word: Word) -> str:
    return word.joined or "-".join(word.parts)


@functools.lru_cache(maxsize=256)
def _folded(listed: tuple[str, ...]) -> frozenset[str]:
    return frozenset("".join(words.folded_parts(word)) for word in listed) - {""}


def _is_bare(word: Word) -> bool:
    """A command's option, such as -i, is not."""
    is_one = len(word.parts) == 1 or words.is_unspaced(word.text)
    return word.is_plain and not (word.required or word.in_title or word.text[0] == "-") and is_one


def restricts(node: Node) -> bool:
    """Whether it holds something that no fallback may drop."""
    return any(
        isinstance(each, Filter | Not)
        or (isinstance(each, Word | Phrase) and each.in_title)
        or (isinstance(each, Word) and each.required)
        for each in walk(node)
    )


def some_words(node: Node) -> Node:
    """Any one of the words will do. Filters, exclusions, +words and intitle: still hold."""
    match node:
        case Word() | Phrase() if restricts(node):
            return node
        case Word() if node.halves:
            return Or((node, *map(Word, node.halves)))
        case Word() if node.is_plain and len(node.parts) > 1 and not node.is_broken_out:
            return any_of(*(node.steps or _pieces(node)))
        case Phrase(inside):
            return some_words(all_of(*inside))
        case Or(children):
            return Or(tuple(map(some_words, children)))
        case And(children):
            kept = [some_words(child) for child in children if restricts(child)]
            free = [some_words(child) for child in children if not restricts(child)]
            if any(isinstance(child, Word) and child.required for child in kept):
                free.append(all_of(*(child for child in kept if isinstance(child, Word) and child.required)))
            return all_of(*kept, any_of(*free)) if free else all_of(*kept)
    return node


def _pieces(word: Word) -> list[Word]:
    parts = word.parts
    if words.is_unspaced(parts[0]) and len(parts) > 2:
        return [Word(first + second) for first, second in itertools.pairwise(parts[:MAX_PIECES])]
    return [word, *(Word(part) for part in parts[:MAX_PIECES] if len(part) > 1 or words.is_unspaced(part))]


def similar_words(tree: Node) -> Node:
    """Any word that is spelt like one of the words, or starts with one. The first few words stand for the rest."""
    room = MAX_SIMILAR - sum(len(word.joined) for word in wanted_words(tree) if word.edits)

    def loosen(leaf: Leaf) -> Node:
        nonlocal room
        if isinstance(leaf, Phrase) or not leaf.is_plain or leaf.optional_in or not (edits := usual_edits(leaf.joined)):
            return leaf
        if (letters := max(len(leaf.joined), 6)) > room:
            return leaf
        room -= letters
        return Or((replace(leaf, edits=edits), replace(leaf, prefix=True)))

    return map_leaves(some_words(tree), loosen)
