"""Porter's stemmer, as the engine runs it on English pages. Asking the engine took three requests for each search."""

import re

_PAIRS = (
    "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e ousli>ous ization>ize "
    "ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al iviti>ive biliti>ble logi>log",
    "icate>ic ative> alize>al iciti>ic ical>ic ful> ness>",
)
_REPLACED = [dict(pair.split(">") for pair in pairs.split()) for pairs in _PAIRS]
_REPLACING = [re.compile(f"({'|'.join(suffixes)})$") for suffixes in _REPLACED]
_DROPPED = re.compile("(al|[ae]nce|er|ic|[ai]ble|ant|ement|ment|ent|(?<=[st])ion|ou|ism|ate|iti|ous|ive|ize)$")
_PLURAL = re.compile("(?<=ss)es$|(?<=i)es$|(?<!s)s$")


def stem(word: str) -> str:
    """Of a word of the letters a to z."""
    if len(word) < 3:
        return word
    word = _without_tense(_PLURAL.sub("", word))
    if word.endswith("y") and "v" in _sounds(word[:-1]):
        word = word[:-1] + "i"
    for suffixes, pattern in zip(_REPLACED, _REPLACING, strict=True):
        if (found := pattern.search(word)) and _measure(word[: found.start()]):
            word = word[: found.start()] + suffixes[found[0]]
    if (found := _DROPPED.search(word)) and _measure(word[: found.start()]) > 1:
        word = word[: found.start()]
    if word.endswith("e") and _measure(word[:-1]) and not _is_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word


def _without_tense(word: str) -> str:
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    root = word.removesuffix("ed") if word.endswith("ed") else word.removesuffix("ing")
    if root == word or "v" not in _sounds(root):
        return word
    if root[-2:] == root[-1] * 2 and _sounds(root)[-1] == "c":
        return root if root[-1] in "lsz" else root[:-1]
    return root + "e" if root.endswith(("at", "bl", "iz")) or _is_short(root) else root


def _sounds(word: str) -> str:
    """A c for each consonant, and a v for each vowel. After a consonant, y is one."""
    sounds = ""
    for letter in word:
        sounds += "v" if letter in "aeiou" or (letter == "y" and sounds.endswith("c")) else "c"
    return sounds


def _measure(word: str) -> int:
    return _sounds(word).count("vc")


def _is_short(word: str) -> bool:
    return _measure(word) == 1 and _sounds(word).endswith("cvc") and word[-1] not in "wxy"
