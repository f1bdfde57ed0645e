"""How two words of a language are related, by its dictionary. All are in small letters, with their accents."""

import functools

from catalog.language import dictionary, languages

SHORTEST_PART = 3  # letters, of a part of a compound


@functools.lru_cache(maxsize=65536)
def lemmas(word: str, analyzer: str) -> frozenset[str]:
    """The word itself is among them. Two words are forms of one another if they share one.

    A word that the dictionary lacks may start with a prefix, such as the Hebrew for "in the".
    """
    found = dictionary.lemmas(word, analyzer)
    if not found:
        rests = unprefixed(word, analyzer)
        known = next((each for rest in rests if (each := dictionary.lemmas(rest, analyzer))), None)
        found = known or tuple(rest for rest in rests if len(rest) > 3)
    return frozenset([word, *(lemma.lower() for lemma in found)])


def unprefixed(word: str, analyzer: str) -> list[str]:
    """What is left of it without each prefix that it may have, the longest first."""
    rests = [word.removeprefix(each) for each in languages.listed(analyzer, "prefixes") if word.startswith(each)]
    return sorted((rest for rest in rests if len(rest) > 1), key=len, reverse=True)


def are_strangers(first: str, second: str, analyzer: str) -> bool:
    """Of two words with one stem: whether the dictionary has both, and neither is derived as the other is."""
    if not languages.listed(analyzer, "derivations"):
        return False
    if not (dictionary.is_word(first, analyzer) and dictionary.is_word(second, analyzer)):
        return False
    if differ_in_ending(first, second, analyzer):
        return False
    return _origins(first, analyzer).isdisjoint(_origins(second, analyzer))


def differ_in_ending(first: str, second: str, analyzer: str) -> bool:
    """And in nothing else, unless the dictionary has both as lemmas. It gives a form only one, and lacks many names."""
    if _roots(first, analyzer).isdisjoint(_roots(second, analyzer)):
        return False
    return not all(dictionary.is_word(each, analyzer) and len(lemmas(each, analyzer)) == 1 for each in (first, second))


def _roots(word: str, analyzer: str) -> set[str]:
    roots = (word.removesuffix(ending) for ending in languages.listed(analyzer, "endings"))
    return {word, *(root for root in roots if len(root) > 2)}


@functools.lru_cache(maxsize=16384)
def _origins(word: str, analyzer: str) -> frozenset[str]:
    """Its lemmas, and the words that they come from in up to two steps: relationally, relational, relation."""
    rules = [rule.split(">") for rule in languages.listed(analyzer, "derivations")]
    found = set(lemmas(word, analyzer))
    for _ in range(2):
        bases = [each.removesuffix(new) + old for each in found for old, new in rules if each.endswith(new)]
        bases += [base[:-1] for base in bases if len(base) > 3 and base[-1] == base[-2]]  # runner
        found.update(base for base in bases if len(base) > 2 and dictionary.is_word(base, analyzer))
    return frozenset(found)


def other_parts(compound: str, heads: frozenset[str], analyzer: str) -> list[tuple[str, ...]]:
    """Each way to read the word as one of `heads` with other parts around it. These may be no words."""
    joints = ("", *languages.listed(analyzer, "joints"))
    affixes = languages.listed(analyzer, "affixes")
    readings = []
    for head in heads:
        before, found, after = compound.partition(head)
        if found and (before or after):
            starts = {before.removesuffix(joint) for joint in joints} if before else {None}
            ends = {after.removeprefix(joint) for joint in joints} if after else {None}
            # What ends in an affix with a joint is no part either: Zeit-ung-s.
            if not any(each in affixes for each in starts | ends):
                readings += [
                    tuple(each for each in (start, end) if each is not None) for start in starts for end in ends
                ]
    return [parts for parts in readings if all(len(part) >= SHORTEST_PART for part in parts)]


def halves(word: str, analyzer: str) -> tuple[str, ...]:
    """A compound as two words of the dictionary, as even as they come. Any other word has none."""
    joints, affixes = languages.listed(analyzer, "joints"), languages.listed(analyzer, "affixes")
    cuts = sorted(range(4, len(word) - 3), key=lambda cut: abs(2 * cut - len(word))) if joints else []
    for cut in cuts:
        if word[cut:] not in affixes and dictionary.is_word(word[cut:], analyzer):
            for start in (word[:cut].removesuffix(joint) for joint in ("", *joints)):
                if len(start) > SHORTEST_PART and start not in affixes and dictionary.is_word(start, analyzer):
                    return start, word[cut:]
    return ()
