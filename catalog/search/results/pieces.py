"""A page's text in pieces that may be shown, and as bytes in which a word is quick to find."""

import bisect
import itertools
import string
import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence

import regex
import stringzilla

from catalog.language import words
from catalog.search.corpus import Memo

MAX_PASSAGE = 1000
LONG = 4000  # characters of a text that is worth keeping
MAX_BYTES = 96 * 2**20

_ASCII = bytes(range(128))
_PUNCTUATION = string.punctuation.replace("+", "").replace("#", "").encode()
_TO_SPACES = bytes.maketrans(_PUNCTUATION + b"\n", b" " * (len(_PUNCTUATION) + 1))
_KEPT = regex.compile(r"[\p{L}\p{N}\p{M}\U0001f300-\U0001faff＋＃]")
_LAST_BREAK = regex.compile(r"(?r)[.!?] |[。！？]")


class Pieces:
    """A piece is a line, or a part of a long one. Each has a place, counted from 0."""

    def __init__(self, text: str) -> None:
        self.text, pieces = text, text.split("\n")
        self._line_starts = self._starts = _starts(pieces)
        self.lines: Sequence[int] = range(len(pieces))  # the line of the text that each is in
        if max(map(len, pieces)) > MAX_PASSAGE:
            cut = [(line, piece) for line, whole in enumerate(pieces) for piece in _cut(whole)]
            self.lines, pieces = array("I", (line for line, _ in cut)), [piece for _, piece in cut]
            self.text, self._starts = "\n".join(pieces), _starts(pieces)
        folded = _fold(self.text)
        self._closed_up = folded.translate(None, _PUNCTUATION)
        self._opened = stringzilla.Str(b" %b " % folded.translate(_TO_SPACES))
        self._closed_starts, self._opened_starts = (_starts(each.split(b"\n")) for each in (self._closed_up, folded))
        copies = 1 if self.text is text else 2
        self.bytes = copies * sys.getsizeof(text) + 2 * len(folded) + 16 * len(pieces)

    def __getitem__(self, place: int) -> str:
        return self.text[self._starts[place] : self._starts[place + 1] - 1]

    def start_of(self, line: int) -> int:
        """In the text as it was given. Past its last line, that is past its end."""
        return self._line_starts[min(line, len(self._line_starts) - 1)]

    def holding(self, key: bytes, among: Sequence[int] | None, most: int, *, unspaced: bool) -> list[int]:
        """The first places of those that have these folded letters, whatever punctuation stands between them."""
        text, starts = self._closed_up, self._closed_starts
        if unspaced:
            if not stringzilla.contains(text := text.replace(b" ", b""), key):
                return []
            starts = _starts(text.split(b"\n"))
        find = stringzilla.Str(text).find  # ten times as fast as that of bytes
        if among:
            return [place for place in among if find(key, starts[place], starts[place + 1]) >= 0][:most]
        places, following = [], 0
        for _ in range(most):
            if (found := find(key, starts[following])) < 0:
                break
            places.append((following := bisect.bisect(starts, found, following)) - 1)
        return places

    def saying(self, folded: bytes, among: Iterable[int]) -> list[int]:
        """Those that have this, with spaces for their punctuation and around them."""
        find, starts = self._opened.find, self._opened_starts
        return [place for place in among if find(folded, starts[place], starts[place + 1] + 1) >= 0]

    def may_say_above(self, line: int, text: str) -> bool:
        """Whatever its letter case, its accents and its kinds of punctuation."""
        end = self._opened_starts[bisect.bisect_left(self.lines, line)]
        return bool(self._opened.contains(_fold(text).translate(_TO_SPACES), 0, end))


_KEPT_PIECES: Memo[Pieces] = Memo(MAX_BYTES, lambda pieces: pieces.bytes)


def pieces_of(text: str) -> Pieces:
    return Pieces(text) if len(text) < LONG else _KEPT_PIECES.get(text) or _KEPT_PIECES.put(text, Pieces(text))


def _starts(lines: Sequence[str] | Sequence[bytes]) -> Sequence[int]:
    """Of each line once they are joined, and of one more."""
    return array("I", itertools.accumulate((len(line) + 1 for line in lines), initial=0))


def _fold(text: str) -> bytes:
    """Line for line, with ASCII's punctuation as the only kind."""
    data = text.encode(errors="replace")
    for character in set(data.translate(None, _ASCII).decode()):
        if (folded := words.fold_character(character) if _KEPT.match(character) else ".") != character:
            data = data.replace(character.encode(), folded.encode())
    return data.lower()


def _cut(line: str) -> Iterator[str]:
    """A long line in pieces that end with a sentence, or else with a word."""
    start = 0
    while len(line) - start > MAX_PASSAGE:
        earliest, latest = start + MAX_PASSAGE // 2, start + MAX_PASSAGE
        sentence = _LAST_BREAK.search(line, earliest, latest)
        end = sentence.end() if sentence else line.rfind(" ", start, latest) + 1 or latest
        yield line[start:end].rstrip()
        start = end
    yield line[start:]
