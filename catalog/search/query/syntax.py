"""The syntax tree of a query. It holds plain values only, so nothing that a visitor types is the engine's syntax."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import msgspec
import regex

from catalog.language import words
from catalog.search.fields.conditions import Condition

FilterName = Literal["site", "filetype", "inurl", "lang", "before", "after"]

MAX_PIECES = 18  # of a compound or of a run of Chinese, that a search looks for one by one

SENTENCE = 4  # words
_QUALIFIER = regex.compile(r"::|->|[/\\]|\.(?!net\b)", regex.IGNORECASE)
_NUMBERS = regex.compile(r"\d[.:/]\d")
_NAME = regex.compile(r"\p{L}.")


@functools.lru_cache(maxsize=4096)
def _joined(text: str) -> str:
    parts = words.parts(text)
    if len(parts) == 1:
        return parts[0]
    if words.is_unspaced(parts[0]) or _NUMBERS.search(text):
        return ""
    return "".join(part.lstrip(".") for part in parts)


Spelling = tuple[str, ...]  # parts that stand side by side


class Family(msgspec.Struct, frozen=True, cache_hash=True):
    """What pages in one language may have in place of a word, the nearest kind first. All are folded."""

    analyzer: str
    forms: tuple[str, ...]  # with its lemma, itself among them: child, children
    stems: tuple[str, ...] = ()  # of the forms, if the word's own stem misses some
    kin: tuple[str, ...] = ()  # with its stem and its origin: configure, configuration
    compounds: tuple[str, ...] = ()  # with it as a part: Urlaubsantrag
    strangers: tuple[str, ...] = ()  # with its stem and nothing else: animal, animation
    is_as_stemmed: bool = False  # the word's own stem finds all of its members, and no stranger

    @property
    def members(self) -> tuple[str, ...]:
        return (*self.forms, *self.kin, *self.compounds)


class Word(msgspec.Struct, frozen=True):
    """A run of text without spaces: a word, a compound such as e-mail, or a run of Chinese characters."""

    text: str
    start: int = 0  # its place in the query
    required: bool = False
    in_title: bool = False
    prefix: bool = False
    edits: int = 0  # above 0 it is fuzzy, and `variants` is filled in from the site's vocabulary
    variants: tuple[str, ...] = ()
    ends_clause: bool = False  # Chinese or Japanese punctuation follows it
    optional_in: frozenset[str] = frozenset()  # the analyzers of the pages for which it is a stop word
    # catalog.search.wording fills in the rest.
    families: tuple[Family, ...] = ()
    spellings: tuple[Spelling, ...] = ()  # of it, or of it and its neighbours: day care for daycare, and the reverse
    codes: tuple[str, ...] = ()  # the phone or part numbers that it is, or is a group of
    halves: tuple[str, ...] = ()  # of a compound, for a search that settles for some of the words
    is_broken_out: bool = False  # of a run of Thai

    @property
    def parts(self) -> tuple[str, ...]:
        return words.parts(self.text)

    @property
    def joined(self) -> str:
        """Without its punctuation, where that leaves the meaning: e-mail is email, and 3.14 is not 314."""
        return _joined(self.text)

    def family_in(self, analyzer: str) -> Family | None:
        return next((family for family in self.families if family.analyzer == analyzer), None)

    @property
    def steps(self) -> tuple["Word", ...]:
        """The names in a qualified name such as Context.clear_flags, which a page may hold apart."""
        return _steps(self.text, self.in_title) if self.is_plain else ()

    @property
    def is_plain(self) -> bool:
        return not (self.prefix or self.edits)


@functools.lru_cache(maxsize=4096)
def _steps(text: str, in_title: bool) -> tuple[Word, ...]:
    if not 1 < len(words.parts(text)) <= MAX_PIECES:
        return ()
    names = [name for name in _QUALIFIER.split(text) if words.parts(name)]
    if len(names) < 2 or not all(map(_NAME.search, names)):
        return ()
    return tuple(Word(name, in_title=in_title) for name in names)


class Phrase(msgspec.Struct, frozen=True):
    words: tuple[Word, ...]
    slop: int = 0
    in_title: bool = False


class Filter(msgspec.Struct, frozen=True):
    name: FilterName | Literal["field"]
    value: str  # for before and after, an ISO date
    condition: Condition | None = None  # on a field


class Not(msgspec.Struct, frozen=True):
    child: "Node"


class And(msgspec.Struct, frozen=True):
    children: tuple["Node", ...]


class Or(msgspec.Struct, frozen=True):
    children: tuple["Node", ...]


class Synonyms(msgspec.Struct, frozen=True):
    typed: "Node"
    others: tuple[Word | Phrase, ...]


Node = Word | Phrase | Filter | Not | And | Or | Synonyms
Leaf = Word | Phrase


def all_of(*nodes: Node) -> Node:
    children = [child for node in nodes for child in (node.children if isinstance(node, And) else (node,))]
    return children[0] if len(children) == 1 else And(tuple(children))


def any_of(*nodes: Node) -> Node:
    return nodes[0] if len(nodes) == 1 else Or(nodes)


def walk(node: Node, *, into_exclusions: bool = False) -> Iterator[Node]:
    """The node and those below it, in the order typed. Synonyms that were added are not among them."""
    yield node
    match node:
        case And(children) | Or(children):
            for child in children:
                yield from walk(child, into_exclusions=into_exclusions)
        case Synonyms(typed):
            yield from walk(typed, into_exclusions=into_exclusions)
        case Not(child) if into_exclusions:
            yield from walk(child, into_exclusions=True)


def all_words(node: Node) -> list[Word]:
    """Excluded ones too."""
    found = (each for each in walk(node, into_exclusions=True) if isinstance(each, Word | Phrase))
    return [word for each in found for word in (each.words if isinstance(each, Phrase) else (each,))]


def leaves(node: Node) -> list[Leaf]:
    """The words and phrases that the visitor wants to find."""
    return [each for each in walk(node) if isinstance(each, Word | Phrase)]


def words_of(leaf: Leaf) -> tuple[Word, ...]:
    return leaf.words if isinstance(leaf, Phrase) else (leaf,)


def wanted_words(node: Node) -> list[Word]:
    return [word for leaf in leaves(node) for word in words_of(leaf)]


def is_sentence(typed: Sequence[Word]) -> bool:
    """Whether these words, with their stop words marked, read as a sentence and not as keywords."""
    return len(typed) >= SENTENCE and any(word.optional_in for word in typed)


def map_leaves(node: Node, change: Callable[[Leaf], Node], *, into_exclusions: bool = False) -> Node:
    match node:
        case Word() | Phrase():
            return change(node)
        case And(children):
            return all_of(*(map_leaves(child, change, into_exclusions=into_exclusions) for child in children))
        case Or(children):
            return any_of(*(map_leaves(child, change, into_exclusions=into_exclusions) for child in children))
        case Synonyms(typed, others):
            return Synonyms(map_leaves(typed, change, into_exclusions=into_exclusions), others)
        case Not(child) if into_exclusions:
            return Not(map_leaves(child, change, into_exclusions=True))
    return node
