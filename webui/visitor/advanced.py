"""Turns the fields of the advanced form into the query language."""

import re
from collections.abc import Mapping

FIELDS = ("all", "phrase", "any", "none", "title")
OPERATORS = ("filetype", "after", "before")


def compose(form: Mapping[str, str]) -> str:
    every, phrase, some, none, title = (form.get(name, "") for name in FIELDS)
    phrase = " ".join(phrase.replace('"', " ").split())
    parts = [
        *_terms(every),
        f'"{phrase}"' if phrase else "",
        " OR ".join(_terms(some)),
        *(f"-{term}" for term in _terms(none)),
        *(f"intitle:{term}" for term in _terms(title)),
        *(f"{name}:{value}" for name in OPERATORS if re.fullmatch(r"\w[\w-]*", value := form.get(name, "").strip())),
    ]
    return " ".join(filter(None, parts))


def _terms(text: str) -> list[str]:
    """Words and quoted phrases. A word that would read as an operator is quoted."""
    terms = []
    for phrase, word in re.findall(r'"([^"]*)"|([^\s",]+)', text):
        if word and word not in ("OR", "AND", "NOT") and re.fullmatch(r"\w[^:()]*", word):
            terms.append(word)
        elif quoted := " ".join((phrase or word).split()):
            terms.append(f'"{quoted}"')
    return terms
