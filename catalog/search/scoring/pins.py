"""Which of a site's pins a query calls for."""

import functools
from collections.abc import Hashable, Iterable, Iterator

from catalog.language import words
from catalog.search.query.parser import parse
from catalog.search.query.syntax import Filter, Node, Not, Word, walk, wanted_words
from catalog.search.query.tokens import split_words
from sites.site import Site

Key = frozenset[Hashable]


def pinned_urls(site: Site, tree: Node) -> tuple[str, ...]:
    """A pin for plain words holds under any filter; one that has operators, for the query with the same ones."""
    typed = {_words_key(wanted_words(tree)), _whole_key(tree)} if site.pins else set()
    found = (url for query, urls in site.pins.items() if not typed.isdisjoint(_keys_of(query)) for url in urls)
    return tuple(dict.fromkeys(found))


@functools.lru_cache(maxsize=20_000)
def _keys_of(query: str) -> list[Key]:
    tree = parse(query).tree
    return [key for key in (_words_key(split_words(query)), tree and _whole_key(tree)) if key]


def _words_key(typed: Iterable[Word]) -> Key:
    return frozenset(words.fold(word.joined or " ".join(word.parts)) for word in typed)


def _whole_key(tree: Node) -> Key:
    return _words_key(wanted_words(tree)).union(_limits(tree))


def _limits(tree: Node) -> Iterator[Hashable]:
    for node in walk(tree):
        if isinstance(node, Filter):
            yield node.name, node.value.lower()
        elif isinstance(node, Not):
            yield _whole_key(node.child)
