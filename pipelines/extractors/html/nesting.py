"""Refuses a page that is nested too deeply to parse.

For each block element the HTML parsing algorithm looks through all open elements, so its time grows with the
square of the depth.
"""

import re
from itertools import accumulate

from pipelines.extractors.base import TooLarge

MAX_DEPTH = 10_000

_WRAPPER = re.compile(
    r"<(/?)(?:div|section|article|aside|nav|main|header|footer|ul|ol|dl|blockquote|center|details|figure|fieldset)[\s>]",
    re.IGNORECASE | re.ASCII,
)
_STEP = {"": 1, "/": -1}


def check_nesting(markup: str) -> None:
    if len(markup) <= len("<ul>") * MAX_DEPTH or markup.count("<") <= 2 * MAX_DEPTH:
        return
    if max(accumulate(map(_STEP.__getitem__, _WRAPPER.findall(markup))), default=0) > MAX_DEPTH:
        raise TooLarge(
            f"The page nests its elements more than {MAX_DEPTH:,} deep. Look for a tag that is never closed."
        )
