"""One site's vectors in memory, and their comparison with a question. Every passage is compared."""

from collections.abc import Mapping

import numpy as np

from catalog.meaning.cutting import Span
from catalog.meaning.storage import Piece

TITLE = 0.7  # its share in a page's closeness, if it is closer than the text. A few words come close by chance


class Part:
    """A piece. The next version of a table shares most of them."""

    def __init__(self, piece: Piece) -> None:
        self.keys, self.marks = [page.key for page in piece.pages], [page.mark for page in piece.pages]
        self.sizes = np.array([len(page.passages) for page in piece.pages])
        self.spans = np.array([each[:2] for page in piece.pages for each in page.passages], np.int32)
        self._vectors = np.frombuffer(piece.vectors, np.int8).reshape(len(self.spans), -1)
        self._lengths = np.linalg.norm(self._vectors.astype(np.float32), axis=1)

    def closeness(self, question: np.ndarray) -> np.ndarray:
        found: np.ndarray = np.vecdot(self._vectors.astype(np.float32), question) / self._lengths
        return found


class Table:
    def __init__(self, version: str, parts: Mapping[str, Part]) -> None:
        self.version, self.parts = version, parts
        self.keys = [key for part in parts.values() for key in part.keys]
        self._marks = [mark for part in parts.values() for mark in part.marks]
        self.places = {key: place for place, key in enumerate(self.keys)}
        self.edges = np.cumsum(np.concatenate([[0], *(part.sizes for part in parts.values())]))  # of each page's rows
        self.spans = np.concatenate([np.zeros((0, 2), np.int32), *(part.spans for part in parts.values())])

    def size_of(self, key: str) -> int:
        """The number of a page's passages."""
        place = self.places.get(key)
        return 0 if place is None else int(self.edges[place + 1] - self.edges[place])

    def mark(self, key: str) -> str:
        return self._marks[self.places[key]]


class Comparison:
    def __init__(self, table: Table, question: np.ndarray) -> None:
        self.table = table
        self._passages = np.concatenate([part.closeness(question) for part in table.parts.values()])
        firsts = table.edges[:-1]
        titles, self._passages[firsts] = self._passages[firsts], 0
        texts = np.maximum.reduceat(self._passages, firsts)
        self._pages = np.maximum(texts, TITLE * titles + (1 - TITLE) * texts)

    def closest(self, count: int) -> list[tuple[float, str]]:
        """The closeness of pages, and their keys. In no order."""
        places = np.argpartition(-self._pages, min(count, len(self._pages)) - 1)[:count]
        return [(float(self._pages[place]), self.table.keys[place]) for place in places]

    def closest_span(self, key: str) -> Span | None:
        """Of a page's text. Its first passage is the title alone."""
        place = self.table.places[key]
        first, end = self.table.edges[place] + 1, self.table.edges[place + 1]
        return tuple(self.table.spans[first + self._passages[first:end].argmax()].tolist()) if first < end else None
