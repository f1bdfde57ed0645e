"""Words together or apart: daycare and day care, 5kg and 5 kg, a phone number however it is grouped."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence

import regex

from catalog.language import codes, dictionary, kinship, korean, languages, words
from catalog.search.corpus import Corpus, Query, Tallies
from catalog.search.query.syntax import Spelling, Word
from catalog.search.scoring.matching import FIELDS, either, spelling_in

MAX_TRIED = 64  # for one query
MAX_LETTERS = 30
POSTCODE = 8  # characters

_DIGITS_BEGIN_OR_END = regex.compile(r"(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})")


@functools.lru_cache(maxsize=1024)
def of_one(text: str, analyzer: str) -> tuple[Spelling, ...]:
    """The word in two, or without its Korean particle."""
    return tuple(each for each in _cut(Word(text), analyzer) if each != words.parts(text))


def _cut(word: Word, analyzer: str) -> Iterator[Spelling]:
    if korean.is_hangul(word.text):
        yield tuple(korean.without_particles(word.text))
    elif words.is_unspaced(word.text) or len(word.text) > MAX_LETTERS:
        return
    elif not word.joined.isalpha():
        yield words.parts(_DIGITS_BEGIN_OR_END.sub(" ", word.text))
        if word.text.isalnum() and len(word.text) <= POSTCODE:  # SW1A 1AA
            seams = (found.start() for found in _DIGITS_BEGIN_OR_END.finditer(word.text))
            yield from (words.parts(f"{word.text[:cut]} {word.text[cut:]}") for cut in seams)
    elif len(word.parts) == 1:
        for whole in sorted(kinship.lemmas(word.joined, analyzer)):
            cuts = ((whole[:cut], whole[cut:]) for cut in range(2, len(whole) - 1))
            yield from (halves for halves in cuts if _may_be_halves(*halves, analyzer))


def of_neighbours(run: Sequence[Word], analyzer: str) -> Iterator[tuple[Sequence[Word], Spelling]]:
    """Two or three words that follow one another, as one."""
    for length in (2, 3):
        for start in range(len(run) - length + 1):
            first, *_, last = stretch = run[start : start + length]
            texts = [word.text for word in stretch]
            if any(map(words.is_unspaced, texts)) or regex.search(r"\d \d", " ".join(texts)):
                continue
            if _join(words.fold(first.text), words.fold(last.text), analyzer):
                forms = [form for family in last.families[:1] for form in family.forms[:4] if length == 2]
                for end in dict.fromkeys([last.text, *forms]):
                    if len((joined := Word("".join([*texts[:-1], end]))).text) <= MAX_LETTERS:
                        yield stretch, (joined.joined,) if joined.joined else joined.parts


def codes_of(run: Sequence[Word]) -> Iterator[tuple[Sequence[Word], str]]:
    """Words with digits that follow one another as one code, alone and with a few letters before or after them."""
    start = 0
    for numeric, group in itertools.groupby(run, lambda word: any(map(str.isdigit, word.text))):
        end = start + len(list(group))
        firsts = [start, *(place for place in [start - 1] if place >= 0 and len(run[place].text) <= 4)]
        lasts = [end, *(end + 1 for word in run[end : end + 1] if len(word.text) <= 4)]
        for first, last in itertools.product(firsts, lasts) if numeric else ():
            if code := codes.closed_up([word.text for word in run[first:last]]):
                yield run[first:last], code
                if code.startswith("0") and code.isdigit() and len(code) > 8:  # as it is dialled from abroad
                    yield run[first:last], code.lstrip("0")
                yield from ((run[first:last], each) for each in _dialled_at_home(run[first], code))
        start = end


def _dialled_at_home(first: Word, code: str) -> list[str]:
    """Of a number that starts with + or 00 and a country's code, which has up to three digits."""
    if not code.isdigit() or len(code) < 10 or not (first.required or code.startswith("00")):
        return []
    country = "".join(first.parts[:1]).removeprefix("00")
    rests = [code.removeprefix("00")[cut:] for cut in ([len(country)] if 0 < len(country) <= 3 else (1, 2, 3))]
    return [each for rest in rests for each in (rest, "0" + rest.removeprefix("0"))]


def in_use(corpus: Corpus, spellings: Iterable[Spelling], along: Tallies | None = None) -> dict[Spelling, int]:
    """Each with its number of pages. Few are on any page, and the others would only slow the search down."""
    tried = list(dict.fromkeys(spellings))[:MAX_TRIED]
    counts = corpus.tally({("spelling", each): functools.partial(_anywhere, each) for each in tried}, along)
    return {each: count for each, count in zip(tried, counts.values(), strict=True) if count}


def _anywhere(spelling: Spelling) -> Query:
    return either([spelling_in(field, spelling) for field in FIELDS])


def _may_be_halves(first: str, second: str, analyzer: str) -> bool:
    """A word of the dictionary needs two such words. A name, as wifi, may be cut anywhere."""
    listed = [dictionary.is_word(each, analyzer) for each in (first + second, first, second)]
    return _join(words.fold(first), words.fold(second), analyzer) and (all(listed) or not listed[0])


def _join(first: str, last: str, analyzer: str) -> bool:
    """Log in is login and on line is online, but not able is not notable."""
    stopped = {first, last} & languages.stop_words(analyzer)
    return stopped.issubset(languages.listed(analyzer, "particles")) or (first + last)[0].isdigit()
