"""From the lines of a PDF to headings and paragraphs."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator

from pipelines.extractors.blocks import Outline, clean
from pipelines.extractors.pdf.model import BROKEN_WORD, Line, Pdf

HEADING_SCALE = 1.18  # times the size of the body text
PARAGRAPH_CHARACTERS = 600  # A paragraph this long ends with the next line that ends a sentence.
MARGIN_LINES = 4  # A header or a footer may stand between the halves of a word.

_SENTENCE_ENDS = tuple(".!?。！？")
_UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f"
_BREAK_IN_UNSPACED_TEXT = re.compile(f"\n(?<=[{_UNSPACED}]\n)(?=[{_UNSPACED}])|\xad\n")
_HALVES = re.compile(rf"(?<!\w)(\w++){BROKEN_WORD}\s*(?=(\w+))")
_FIRST_HALF = re.compile(r"[^\W\d_][-\u2010\xad]$")
_WORD = re.compile(rf"[\w{BROKEN_WORD}-]+")


def add_pages(pdf: Pdf, outline: Outline) -> None:
    _gather_broken_words(pdf)
    sizes: Counter[float] = Counter()
    for page in pdf.pages:
        for line in page.lines:
            sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    title_size = max((line.size for line in pdf.pages[0].lines if _has_words(line)), default=0)
    bookmarks = set(map(clean, pdf.bookmarks))
    join = _joiner(pdf)

    def heading_size(line: Line) -> float:
        large = body_size and line.size >= body_size * HEADING_SCALE
        return line.size if (large or line.text in bookmarks) and _has_words(line) else 0

    for number, page in enumerate(pdf.pages, 1):
        outline.anchor = f"page={number}"
        for size, lines in itertools.groupby(page.lines, heading_size):
            texts = [line.text for line in lines]
            if size and not (len(texts) > 1 and texts[-1].endswith((".", "。"))):
                outline.add_heading(join(texts), 1 if number == 1 and size == title_size else 2)
            else:
                for paragraph in _paragraphs(texts):
                    outline.add(join(paragraph))
        for remark in page.remarks:
            outline.add(remark)


def _gather_broken_words(pdf: Pdf) -> None:
    """Those that the reader has left: at the end of a page, or with a typographer's hyphen."""
    for page, following in itertools.zip_longest(pdf.pages, pdf.pages[1:]):
        for position, line in enumerate(page.lines):
            if not _FIRST_HALF.search(line.text[-2:]):
                continue
            places = [(page.lines, position + 1)]
            if following and position >= len(page.lines) - MARGIN_LINES:
                places += [(following.lines, n) for n in range(MARGIN_LINES)]
            for lines, n in places:
                if n < len(lines) and lines[n].size == line.size and lines[n].text[:1].islower():
                    half, _, rest = lines[n].text.partition(" ")
                    page.lines[position] = Line(line.text[:-1] + BROKEN_WORD + half, line.size)
                    lines[n] = Line(rest, line.size)
                    break


def _has_words(line: Line) -> bool:
    return len(line.text) > 1 and any(map(str.isalpha, line.text))


def _paragraphs(lines: list[str]) -> Iterator[list[str]]:
    """A line break proves nothing, so a paragraph ends only at a gap or with a sentence."""
    paragraph: list[str] = []
    length = 0
    for line, following in itertools.pairwise([*lines, ""]):
        paragraph.append(line)
        length += len(line)
        stops_short = len(line) < 0.8 * len(following) or length > PARAGRAPH_CHARACTERS
        if not following or (stops_short and line.endswith(_SENTENCE_ENDS) and not following[0].islower()):
            yield paragraph
            paragraph, length = [], 0


def _joiner(pdf: Pdf) -> Callable[[list[str]], str]:
    """Joins lines. The rest of the document tells "disci-plined" from "well-known"."""
    text = "\n".join(line.text for page in pdf.pages for line in page.lines)
    vocabulary = set(_WORD.findall(" ".join(set(text.lower().split())))) if BROKEN_WORD in text else set()

    def rejoin(halves: re.Match[str]) -> str:
        first, second = halves[1].lower(), halves[2].lower()
        compound = first + second not in vocabulary and (
            f"{first}-{second}" in vocabulary
            or (not halves[2][0].islower() and not (halves[1].isupper() and halves[2].isalpha()))
            or all(len(half) > 2 and half in vocabulary for half in (first, second))
            or (len(first) > 3 and len(second) > 7 and second in vocabulary)
        )
        return halves[1] + "-" * compound

    def join(lines: list[str]) -> str:
        joined = _BREAK_IN_UNSPACED_TEXT.sub("", "\n".join(lines))
        return _HALVES.sub(rejoin, joined) if BROKEN_WORD in joined else joined

    return join
