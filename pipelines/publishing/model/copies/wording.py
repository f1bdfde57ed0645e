"""A page's wording without what changes from one request to the next: timestamps, counters and "print" labels.

A date or a number counts as passing only beside words that say so. Anywhere else it may be the point of the page.
"""

import functools
import re

from catalog.content import Content

# More clock readings than this on a page are its data, such as a log or a timetable.
MAX_BARE_STAMPS = 3
STAMP_WORDS = 40
MAX_SAMPLED_BLOCKS = 500

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mär|mai|okt|dez)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?/\d\d?/\d\d"
    rf"|{_DAY}[ -]{_MONTH},?[ -]\d{{4}}|{_MONTH} {_DAY}(?:,? \d{{4}})?)"
)
_ZONE = r"(?: ?[ap]\.?m\b\.?)?(?: ?(?:z|utc|gmt|[cemp][sd]t|ces?t|bst)\b)?(?: ?[+-]\d\d:?\d\d)?(?: \d{4}\b)?"
_TIME = rf"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?{_ZONE}"
_CLOCK = rf"\d\d?:\d\d:\d\d(?:[.,]\d+)?{_ZONE}"
_THEN = r"(?:t|,? (?:at |um |à |- )?)"
_MOMENT = rf"(?:{_DATE}(?:{_THEN}{_TIME})?|{_TIME}(?:,? (?:on )?{_DATE})?|\d+ [a-z]+ ago|\d{{10}}(?:\.\d+|\d{{3}})?\b)"
_MACHINE = r"(?: (?:by|on|from) (?:server |node |host )?(?:web|www|srv|server|node|host|app)[-_ ]?\d{1,3}\b)?"
_COUNT = r"#?\d+(?:[,.]\d{3})*"
_MADE = r"generated|rendered|served|cached|printed|retrieved|accessed|fetched|loaded|built|processed|executed"
_STAMPED = (
    rf"{_MADE}|updated?|modified|edited|changed|reviewed|refreshed|timestamp|today is|(?:current|server|local) time"
    r"|aktualisiert|geändert|gedruckt|generiert|mise? à jour|modifiée?|imprimée?|générée?|actualizad[oa]|impreso"
)
_PASSING = re.compile(
    rf"\b(?:(?:this )?(?:page|document) (?:was )?)?(?:last )?(?:"
    rf"(?:{_STAMPED}){_MACHINE}:? (?:(?:on|at|is|am|le|el):? )?{_MOMENT}{_MACHINE}"
    rf"|(?:(?:{_MADE}) in|(?:generation|render|load|execution|query) time:?)"
    rf" \d+(?:[.,]\d+)? ?(?:ms|milliseconds|s|secs?|seconds?)\b{_MACHINE}"
    rf"|(?:viewed|visited|accessed|read|downloaded) {_COUNT} times?\b"
    rf"|(?:visitor (?:number|no\.?|count:?)|you are visitor|visitor(?= #)) {_COUNT}"
    rf"|(?:page ?views|views|visits|visitors|hits|(?:hit|visit) count(?:er)?|aufrufe|besucher|visitas): {_COUNT}"
    r"|(?:request|trace|correlation|session|ray) id:? [0-9a-z-]*\d[0-9a-z-]*"
    r")"
)
_BARE_STAMP = re.compile(rf"\b(?:{_DATE}{_THEN}{_CLOCK}|^{_CLOCK}$)")
_COUNTER = re.compile(rf"{_COUNT} (?:page ?views?|views?|visits?|hits|reads)|(?:views|visits|hits|visitor) {_COUNT}")
_PRINT = (
    r"(?:print(?:er|able)?(?:[ -]friendly)?(?: (?:version|view|preview|page|this(?: page| article)?))?"
    r"|(?:version )?for printing|druckversion|drucken|version imprimable|imprimer|imprimir)"
)
_LABEL = re.compile(rf"{_PRINT}|back to (?:the )?(?:top|page|article)|close (?:this )?window|skip to (?:main )?content")
# Set off by punctuation, since the word also names things: "Large print" is no label.
_LABEL_AT_EDGE = re.compile(rf"^{_PRINT}(?::| [-–—|]) |(?:,| [-–—|]) {_PRINT}$| [(\[]{_PRINT}[)\]]$")
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[^\d])| [|·•] ")
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|\w+(?:[.,]\d+)*[+#]*")
_EDGES = " .,:;|-–—"


def steady_title(title: str) -> str:
    return _LABEL_AT_EDGE.sub("", title.lower())


def steady_sentences(content: Content) -> list[str]:
    """In small letters, and in the page's order."""
    sentences = [sentence for block in content.blocks for sentence in _sentences(block.text)]
    stamped = [n for n, sentence in enumerate(sentences) if sentence.count(":") > 1 and _BARE_STAMP.search(sentence)]
    if len(stamped) <= MAX_BARE_STAMPS:
        for n in stamped:
            sentences[n] = _without_label(_BARE_STAMP.sub("", sentences[n]))
    return [sentence for sentence in sentences if sentence]


def longest_sentence(content: Content) -> str:
    """Of the steady ones, without any clock reading. Only the few blocks that could hold it are read."""
    longest = ""
    for text in sorted([block.text for block in content.blocks], key=len, reverse=True):
        if len(text) < len(longest):
            break
        found = (
            _without_label(_BARE_STAMP.sub("", sentence)) if sentence.count(":") > 1 else sentence
            for sentence in _sentences(text)
        )
        longest = max(sorted([longest, *found]), key=len)
    return longest


def is_comparable(content: Content) -> bool:
    """Whether the text can show that two files are one. A scanner's stamp on pages that were not read cannot."""
    if not content.note:
        return bool(content.blocks)
    read = words(*(block.text for block in content.blocks[:MAX_SAMPLED_BLOCKS]))
    return sum(map(str.isalpha, read)) > STAMP_WORDS


def words(*texts: str) -> set[str]:
    return set(_WORD.findall(" ".join(texts).lower()))


@functools.lru_cache(maxsize=4096)  # the pages that are compared share most of their blocks
def _sentences(text: str) -> tuple[str, ...]:
    text = text.lower()
    if _DIGIT.search(text):
        text = _PASSING.sub("", text)
    return tuple(map(_without_label, _SENTENCE_END.split(text)))


def _without_label(sentence: str) -> str:
    sentence = sentence.rstrip(_EDGES).lstrip()
    bare = sentence.strip("()[]! ")
    if not bare or _LABEL.fullmatch(bare) or _COUNTER.fullmatch(bare):
        return ""
    return _LABEL_AT_EDGE.sub("", sentence) if "print" in sentence else sentence
