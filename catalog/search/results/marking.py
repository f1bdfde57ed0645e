"""Where in a piece of text the query's words are, in any of the forms in which they match."""

import re
from collections.abc import Sequence
from itertools import accumulate

import msgspec
import regex

from catalog.language import words
from catalog.search.query.rewriting import Stemmer
from catalog.search.query.syntax import Phrase, Word, words_of
from catalog.search.scoring.weights import Weighted

OTHER_FORM = 0.8  # what a match by stem, or inside a longer name, is worth beside the word itself

MAX_KEYS = 6  # needles for one word's family

_LETTER = rf"[{words.LETTERS}{words.INVISIBLE}]"
_ATOM = regex.compile(rf"[{words.SINGLES}][\uff9e\uff9f]?|[a-zA-Z](?:\+\+|#)|{_LETTER}+?(?:{words.HUMP}|(?!{_LETTER}))")
_BEYOND_ASCII = re.compile(rf"[^\0-\x7f](?<=[{words.SINGLES}{words.LETTERS}{words.INVISIBLE}])")
# The same for text whose letters are ASCII, five times as fast. Most words end at the second branch.
_ASCII_ATOM = re.compile(
    rf"[a-zA-Z](?:\+\+|#)|[A-Z]?[a-z]++(?![A-Z0-9])|[a-zA-Z0-9]+?(?:(?<=[a-z])(?=[A-Z])|{words.SEAM}|(?![a-zA-Z0-9]))"
)


class Needle(msgspec.Struct, frozen=True):
    """One way in which a term is spelt."""

    term: int  # its place among the terms
    weight: float
    parts: tuple[str, ...]  # folded
    prefix: bool = False
    is_code: bool = False  # spaces may stand anywhere in it
    stems: frozenset[str] = frozenset()
    root: str = ""  # how every word with one of those stems starts
    strangers: frozenset[str] = frozenset()  # these have such a stem by chance
    members: frozenset[str] = (
        frozenset()
    )  # if there are any, it stands for these words, each of which holds its letters

    @property
    def letters(self) -> str:
        return "".join(self.parts).replace(".", "")


class Mark(msgspec.Struct, order=True):
    start: int
    end: int
    term: int
    weight: float


class Marker:
    """For pages in one language. `hits` is how many share the search's time for snippets."""

    def __init__(self, terms: Sequence[Weighted], stem: Stemmer, hits: int = 1) -> None:
        self._stem, self.hits = stem, hits
        self._marks: dict[str, list[Mark]] = {}
        stemmed = {each.term: word for each in terms if (word := _stemmable(each.term))}
        stems = stem(set(stemmed.values()))
        self.needles: list[Needle] = []
        for place, each in enumerate(terms):
            term = each.term
            parts = tuple(words.fold(part) for word in words_of(term) for part in word.parts)
            needle = Needle(place, each.weight, parts, isinstance(term, Word) and term.prefix)
            if term in stemmed and (own := stems[stemmed[term]]):
                root = needle.letters[: words.shared_start(needle.letters, *own)]
                root, strangers = root[: max(3, len(root) - 1)], _strangers(term)
                needle = msgspec.structs.replace(needle, stems=own, root=root, strangers=strangers)
            self.needles.append(needle)
            if isinstance(term, Word):
                humps = tuple(map(words.fold, words.humps(term.text)))
                spellings = [(variant,) for variant in term.variants] + ([humps] if humps != parts else [])
                spellings += [tuple(map(words.fold, spelling)) for spelling in term.spellings]
                self.needles += [Needle(place, each.weight * OTHER_FORM, spelling) for spelling in spellings]
                self.needles += [Needle(place, each.weight, (code,), is_code=True) for code in term.codes]
                self.needles += _family_needles(term, place, each.weight * OTHER_FORM)
        self._families = [needle for needle in self.needles if needle.members]
        self._lettered = [(each, each.letters) for each in self.needles if each.letters and not each.members]
        self._rooted = [needle for needle in self.needles if needle.root]
        self._roots = tuple({needle.root for needle in self._rooted})
        self._keys = {*self._roots, *(needle.letters for needle in self.needles)}

    def marks(self, text: str) -> list[Mark]:
        """In order. They may overlap."""
        if text not in self._marks:
            self._marks[text] = self._found_in(text)
        return self._marks[text]

    def _found_in(self, text: str) -> list[Mark]:
        if text.isascii() or not _BEYOND_ASCII.search(text):
            atoms, small = [match.span() for match in _ASCII_ATOM.finditer(text)], text.lower()
            folded = [small[start:end] for start, end in atoms]
        else:
            atoms = [match.span() for match in _ATOM.finditer(text)]
            folded = [words.fold(text[start:end]) for start, end in atoms]
        run = "".join(folded)
        if not any(map(run.__contains__, self._keys)):
            return []
        edges = list(accumulate(map(len, folded), initial=0))
        atom_at = {edge: place for place, edge in enumerate(edges)}
        found = []
        for needle, letters in self._lettered:
            at = -1
            while (at := run.find(letters, at + 1)) >= 0:
                if at not in atom_at:
                    continue
                end = at + len(letters)
                while needle.prefix and end not in atom_at:
                    end += 1
                if end in atom_at:
                    found += _checked(text, atoms[atom_at[at]][0], atoms[atom_at[end] - 1][1], needle)
        for needle in (needle for needle in self._families if needle.parts[0] in run):
            own = (span for span, atom in zip(atoms, folded, strict=True) if atom in needle.members)
            found += [Mark(start, end, needle.term, needle.weight) for start, end in own]
        return sorted(found + self._other_forms(text, atoms, folded))

    def _other_forms(self, text: str, atoms: list[tuple[int, int]], folded: list[str]) -> list[Mark]:
        rooted = [each for each in zip(atoms, folded, strict=True) if each[1].startswith(self._roots)]
        if not rooted:
            return []
        likely = [
            (start, end, needle)
            for needle in self._rooted
            for (start, end), atom in rooted
            if atom.startswith(needle.root) and atom != needle.parts[0] and len(atom) <= words.MAX_LETTERS
            if atom not in needle.strangers
        ]
        stems = self._stem({text[start:end].lower() for start, end, _ in likely})
        return [
            Mark(start, end, needle.term, needle.weight * OTHER_FORM)
            for start, end, needle in likely
            if stems[text[start:end].lower()] & needle.stems
        ]


def _strangers(term: Word | Phrase) -> frozenset[str]:
    return frozenset(each for word in words_of(term) for family in word.families for each in family.strangers)


def _family_needles(word: Word, term: int, weight: float) -> list[Needle]:
    """A page is scanned once for each needle, so words that hold the same letters share one."""
    shared: dict[str, set[str]] = {}
    typed = words.fold(word.joined)
    for member in (each for family in word.families for each in (*family.forms, *family.compounds) if each != typed):
        key = next((key for key in shared if key in member), member[: max(4, len(member) - 2)])
        shared.setdefault(key, set()).add(member)
    return [Needle(term, weight, (key,), members=frozenset(each)) for key, each in list(shared.items())[:MAX_KEYS]]


def _stemmable(term: Word | Phrase) -> str:
    """A single letter has no other forms, and every word that starts with it would be tried."""
    word = term.joined if isinstance(term, Word) and term.is_plain else ""
    return word if len(word) > 1 and not words.is_unspaced(word) else ""


def _checked(text: str, start: int, end: int, needle: Needle) -> list[Mark]:
    """The letters are there. One word must not span a space, and .NET needs its dot."""
    if len(needle.parts) == 1 and not needle.is_code and " " in text[start:end]:
        return []
    if needle.parts[0].startswith("."):
        return [Mark(start - 1, end, needle.term, needle.weight)] if text[start - 1 : start] in (".", "．") else []
    inside = start > 0 and text[start - 1] != " " and not words.is_unspaced(text[start])
    return [Mark(start, end, needle.term, needle.weight * (OTHER_FORM if inside and text[start - 1].isalnum() else 1))]
