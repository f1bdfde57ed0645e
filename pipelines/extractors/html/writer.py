"""Gathers the runs of text that the walk meets into blocks, with their headings, anchors and links."""

import re
from itertools import pairwise

from catalog.content import Block, Link
from pipelines.extractors.typography import LOWERED, RAISED, part_marks

MAX_LINK_TEXT = 200
# Anything longer is running text, as after a heading tag that was never closed.
MAX_HEADING = 300
MAX_TERM = 500
_MAX_CELL_TERM = 120
_MAX_ID = 200

# The kind of the first block in a row of a data table, until its length shows whether it names the row.
ROW_START = "row"

# Controls, soft hyphens, zero-width and direction marks. A joiner stays in emoji, and a non-joiner in the scripts
# that spell with it.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
    r"|\u200d(?![\u2600-\u27bf\U0001f300-\U0001faff])|\u200c(?<![\u0600-\u0dff]\u200c)"
)
# The signs of a permalink, of the way back from a footnote, and of icon fonts.
_LINK_GLYPH = re.compile(r"[¶§#∞¤⚓🔗↩↑⬆☍\ue000-\uf8ff][\ufe0e\ufe0f]?")
_LETTER = re.compile(r"[^\W\d_]")


def tidy(text: str) -> str:
    """On one line, with single spaces and nothing invisible."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(part_marks(_INVISIBLE.sub("", text)).split())


class Writer:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.links: list[Link] = []  # each with its address as written
        self.runs: list[str] = []  # of the block being read; never replaced, so the walk may hold on to it
        self.masked: dict[str, str] = {}  # as in Content
        self.kind = "text"
        self.container = ""
        self._heading = ""
        self._anchor = ""
        self._leading_anchor = ""  # the anchor at the start of the block being read
        self._ids: list[str] = []
        self._seen_ids: set[str] = set()
        self._linked = 0
        self._link: Link | None = None
        self._link_start = 0
        self._asides: list[tuple[str, str, Link | None]] = []
        self._open_masks = 0
        self._mask_edges: list[int] = []  # the runs at which masked text starts and ends, in turn

    @property
    def is_masking(self) -> bool:
        return self._open_masks > 0

    def add_id(self, name: str) -> None:
        # Browsers go to the first element of a name.
        if name in self._seen_ids or len(name) > _MAX_ID:
            return
        self._seen_ids.add(name)
        # A heading or term is best reached by an id of its own, wherever in it that is.
        if not self.runs or (not self._ids and self.kind != "text"):
            self._leading_anchor = name
        self._anchor = name
        self._ids.append(name)

    def add_aside(self, text: str, kind: str) -> None:
        """A block that follows the one being read, so that it does not cut a sentence in two."""
        if text := tidy(text):
            self._asides.append((text, kind, self._link))
            if self._open_masks or (kind == "term" and self._mask_edges):
                self.masked[text] = ""
            self.runs.append(" " if kind == "alt" else "")

    def open_mask(self) -> None:
        """The text from here on is searched and never shown."""
        self._open_masks += 1
        if self._open_masks == 1:
            self._mask_edges.append(len(self.runs))

    def close_mask(self) -> None:
        self._open_masks -= 1
        if not self._open_masks:
            self._mask_edges.append(len(self.runs))

    def open_link(self, link: Link, report: bool) -> None:
        if self._link is not None:
            self.close_link()
        if report:
            self.links.append(link)
        self._link = link
        self._link_start = len(self.runs)

    def close_link(self) -> None:
        if (link := self._link) is None:
            return
        text = tidy("".join(self.runs[self._link_start :]))
        if len(text) <= 2 and "#" in link.url and _LINK_GLYPH.fullmatch(text):
            self.runs[self._link_start :] = [" "] if self._link_start or self._asides else []
        elif text:
            self._credit(link, text)
            if len(text) <= 3 and text.isdigit() and link.url[:1] == "#":  # a mark that a style sheet raises
                self.runs[self._link_start] = RAISED + self.runs[self._link_start]
                self.runs[-1] += LOWERED
        self._link = None

    def end_block(self) -> None:
        runs = self.runs
        if self._link is not None:
            if text := tidy("".join(runs[self._link_start :])):
                self._credit(self._link, text)
            self._link_start = 0
        if text := tidy("".join(runs)):
            self._write(text, self.kind if self.kind == "text" else self._settle_kind(text), self._linked)
        if self._mask_edges:
            self._mask(text)
        runs.clear()
        self._linked = 0
        if self._asides:
            self._write_asides()
        self._leading_anchor = self._anchor

    def _mask(self, text: str) -> None:
        pieces = ["".join(self.runs[start:end]) for start, end in pairwise([0, *self._mask_edges, len(self.runs)])]
        if tidy("".join(pieces[1::2])):
            shown = " … ".join(filter(None, map(tidy, pieces[::2])))
            # Two blocks of one text that are masked in different places leave nothing that is safe to show.
            self.masked[text] = shown if self.masked.get(text, shown) == shown else ""
        self._mask_edges = [0] if self._open_masks else []

    def _credit(self, link: Link, text: str) -> None:
        self._linked += len(text)
        if self._mask_edges and (self._open_masks or self._mask_edges[-1] > self._link_start):
            return  # it could be shown as the title of the link's target
        if link.block < 0:
            link.block = len(self.blocks)
            link.text = text[:MAX_LINK_TEXT]
        elif len(link.text) < MAX_LINK_TEXT:
            link.text = f"{link.text} {text}"[:MAX_LINK_TEXT]

    def _settle_kind(self, text: str) -> str:
        kind = self.kind
        if kind == ROW_START:
            self.kind = "text"
            return "term" if len(text) <= _MAX_CELL_TERM and _LETTER.search(text) else "text"
        if kind == "term":
            return kind if len(text) <= MAX_TERM else "text"
        if kind[0] == "h":
            if len(text) > MAX_HEADING:
                return "text"
            self._heading = text
        return kind

    def _write(self, text: str, kind: str, linked: int) -> None:
        ids = ""
        if self._ids:
            ids = " ".join(self._ids)
            self._ids.clear()
        self.blocks.append(Block(text, kind, self._heading, self._leading_anchor, self.container, linked, ids))

    def _write_asides(self) -> None:
        for text, kind, link in self._asides:
            if link is not None and link.block < 0 and text not in self.masked:
                link.block, link.text = len(self.blocks), text[:MAX_LINK_TEXT]
            self._write(text, kind, 0 if link is None else len(text))
        self._asides.clear()
