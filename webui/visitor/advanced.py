"""The fields of the advanced form <-> a query. Each field is read as the search box would read it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from catalog.search.query.limits import MAX_READ
from catalog.search.query.parser import parse
from catalog.search.query.syntax import Filter, Node, Phrase, Word
from catalog.search.query.tokens import bracket_pairs, token_pattern
from sites.settings.fields import FIELD_NAME

FIELDS = ("all", "phrase", "any", "none", "title")
OPERATORS = ("filetype", "after", "before")
TYPES = ("html", "pdf", "docx", "xlsx", "pptx", "doc", "xls", "ppt", "odt", "txt")

# Any name before a quote may be a field's, as in brand:"Acme Ltd", so the two stay together.
TOKEN = token_pattern(FIELD_NAME + r"(?=:[\"“„«])")
_JOINTS = ("OR", "AND")
_SEPARATOR = regex.compile(r"[;，；、،]|(?<!\d),|,(?!\d)")

Match = regex.Match[str]


class Clause(NamedTuple):
    """A term or a group, which means the same whatever is written next to it."""

    text: str
    sign: str = ""  # "-" or "NOT ", as typed
    joint: str = ""  # "OR " or "AND " before it

    def __str__(self) -> str:
        return self.joint + self.sign + self.text

    @property
    def tree(self) -> Node | None:
        return parse(self.text).tree


def compose(form: Mapping[str, str]) -> str:
    every, phrase, some, none, title = (form.get(name, "")[:MAX_READ] for name in FIELDS)
    alternatives = _listed(some)
    parts = [
        *map(str, _clauses(every)),
        _quoted(phrase),
        " OR ".join(clause.text for clause in alternatives if not clause.sign),
        *(_excluding(clause) for clause in alternatives if clause.sign),
        *map(_excluding, _listed(none)),
        *(TOKEN.sub(_in_title, str(clause)) for clause in _clauses(title)),
        *(f"{name}:{value}" for name in OPERATORS if regex.fullmatch(r"\w[\w-]*", value := form.get(name, "").strip())),
    ]
    return " ".join(filter(None, parts))


def fields_of(query: str) -> dict[str, str]:
    """What `compose` makes the same search of. Whatever has no field of its own stays in the first."""
    runs: list[list[Clause]] = []
    for clause in _clauses(query[:MAX_READ]):
        if clause.joint != "OR ":
            runs.append([])
        runs[-1].append(clause if clause.joint == "OR " else clause._replace(joint=""))
    form: dict[str, str] = {}
    for run in runs:
        name, value = _field_for(run)
        if name in form and name not in ("none", "title"):
            name, value = "all", " ".join(map(str, run))
        form[name] = f"{form.get(name, '')} {value}".lstrip()
    return form


def _field_for(run: Sequence[Clause]) -> tuple[str, str]:
    first, typed = run[0], " ".join(map(str, run))
    if any(_SEPARATOR.search(clause.text) for clause in run if not isinstance(clause.tree, Phrase)):
        return "all", typed
    if len(run) > 1:
        return ("all", typed) if any(each.sign for each in run) else ("any", " ".join(each.text for each in run))
    if first.sign:
        return ("none", first.text) if _excluding(first) == typed else ("all", typed)
    match first.tree:
        case Word(in_title=True, required=False) | Phrase(in_title=True) if typed.lower().startswith("intitle:"):
            title = typed[len("intitle:") :]
            return ("title", title) if compose({"title": title}) == f"intitle:{title}" else ("all", typed)
        case Phrase(slop=0, in_title=False) if (match := TOKEN.fullmatch(typed)) and match["quoted"]:
            return "phrase", match["quoted"]
        case Filter(name, value) if name in ("after", "before") or (name == "filetype" and value in TYPES):
            return name, value
    return "all", typed


def _clauses(text: str) -> list[Clause]:
    """An operator with nothing to work on becomes a word, and a quote or a bracket without a partner is dropped."""
    pieces = list(_pieces(text))
    clauses: list[Clause] = []
    joint = sign = ""
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        has_operand = following not in (None, *_JOINTS)
        if piece in _JOINTS and has_operand and clauses and not joint:
            joint = f"{piece} "
        elif piece == "NOT" and has_operand:
            sign = "" if sign else "NOT "
        elif piece == "-":
            sign = "" if sign else "-"
        else:
            clauses.append(Clause(f'"{piece}"' if piece in (*_JOINTS, "NOT") else piece, sign, joint))
            joint = sign = ""
    return clauses


def _pieces(text: str) -> Iterator[str]:
    """Operators, terms, and whole groups."""
    matches = list(TOKEN.finditer(text))
    pairs = bracket_pairs(match["operator"] for match in matches)
    done = -1
    for place, match in enumerate(matches):
        if place <= done or (place not in pairs and match["operator"] in ("(", ")", "-") and place + 1 not in pairs):
            continue
        done = pairs.get(place, place)
        if done > place:
            yield from filter(_has_terms, [_written(matches[place : done + 1])])
        elif match["operator"] in ("-", "NOT", *_JOINTS):
            yield match[0]
        elif not match["operator"] and _has_terms(match[0]):
            yield from ("-", match[0][1:]) if match["sign"] == "-" else (match[0],)


def _written(matches: Sequence[Match]) -> str:
    return regex.sub(r"(?<=\() | (?=\))|(?<=[ (]-) (?=\()", "", " ".join(match[0] for match in matches))


def _has_terms(text: str) -> bool:
    return any(not match["operator"] and regex.search(r"[\w\p{So}]", match[0]) for match in TOKEN.finditer(text))


def _listed(text: str) -> list[Clause]:
    """People part the words of a list with commas too."""
    return _clauses(TOKEN.sub(lambda match: _SEPARATOR.sub(" ", match[0]) if match["bare"] else match[0], text))


def _excluding(clause: Clause) -> str:
    """One minus is enough, where the visitor typed one too. Before one letter it could be a command's option."""
    text = clause.text.removeprefix("+")
    return f"-({text})" if len(text) == 1 and text.isascii() else f"-{text}"


def _in_title(match: Match) -> str:
    sign = match["sign"] or ""
    return match[0] if match["operator"] or match["name"] else f"{sign}intitle:{match[0].removeprefix(sign)}"


def _quoted(text: str) -> str:
    """Any quotes that were typed around it, or in it, are left out."""
    inside = " ".join(match["quoted"] or match[0] for match in TOKEN.finditer(text) if match["quoted"] != "")
    return f'"{" ".join(inside.replace(chr(34), " ").split())}"' if _has_terms(inside) else ""
