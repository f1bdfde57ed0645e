"""Tables as text, with commas, semicolons, tabs or bars between the cells."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from catalog.content import Content
from pipelines.extractors.base import Source
from pipelines.extractors.blocks import Outline
from pipelines.extractors.text.plain import decode
from sites.site import Site

SAMPLE_CHARACTERS = 65_536
SAMPLE_ROWS = 100

# Excel's way to name the delimiter, on a line of its own.
_DECLARED_DELIMITER = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.I)


def extract_csv(source: Source, site: Site) -> Content:
    text = decode(source)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    if declared := _DECLARED_DELIMITER.match(text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        # On a tie the comma comes last, since the others are rare inside a cell.
        delimiter = max("\t;|,", key=lambda candidate: _regular_rows(text[:SAMPLE_CHARACTERS], candidate))
    outline = Outline()
    for row in itertools.takewhile(lambda _: not outline.full, _rows(text, delimiter)):
        outline.add(" ".join(row))
    return outline.content("csv")


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _regular_rows(sample: str, delimiter: str) -> int:
    """How many rows this delimiter splits into the same number of cells. csv.Sniffer trips over a title row."""
    widths = Counter(len(row) for row in itertools.islice(_rows(sample, delimiter), SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)
