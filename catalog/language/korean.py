"""Korean writes particles and the endings of verbs as one with the word before them."""

import functools

from catalog.language import languages

# These follow only a final consonant, or only a vowel. So 마을 is a village, and 책을 is 책 with a particle.
_AFTER_CONSONANT = ("이", "은", "을", "과", "으")
_AFTER_VOWEL = ("가", "를", "와")
_ENDS_MANY_NOUNS = frozenset("이가의도로과와만에들한할된")  # 국가, 회의, 학과: too doubtful after one syllable
_FINALS = 28  # in Unicode each syllable without a final consonant is followed by 27 with one


def is_hangul(text: str) -> bool:
    return bool(text) and all("가" <= character <= "힣" for character in text)


def is_particle(text: str) -> bool:
    return text in _particles()


def without_particles(word: str) -> str:
    """도서관에서는 gives 도서관. Up to two are taken off, the longest that fit."""
    for _ in range(2):
        word = next((word.removesuffix(each) for each in _particles() if _fits(word, each)), word)
    return word


def _fits(word: str, particle: str) -> bool:
    stem = word.removesuffix(particle)
    if stem in (word, "") or (len(stem) == 1 and particle in _ENDS_MANY_NOUNS):
        return False
    has_final = (ord(stem[-1]) - ord("가")) % _FINALS != 0
    return not particle.startswith(_AFTER_VOWEL if has_final else _AFTER_CONSONANT)


@functools.cache
def _particles() -> list[str]:
    return sorted(languages.listed("ko", "particles"), key=len, reverse=True)
