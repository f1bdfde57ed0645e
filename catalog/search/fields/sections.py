"""The sections of a site: the first level of its breadcrumbs, or else of its folders, at which it branches.

They are learned through the door, so no section is counted, named or shaped by a page that the visitor may not see.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import regex

from catalog.fields.layout import key_of
from catalog.fields.sections import CRUMBS, FOLDERS, FOLDERS_BESIDE_CRUMBS, GAP, key_for
from catalog.index.quoting import as_shown
from catalog.search.corpus import Corpus, Memo
from catalog.search.fields.conditions import Among
from catalog.search.fields.counting import Counting, by_name

PATH = "sections"
MAX_SECTIONS = 30  # of one site
MAX_SURVEYED = 2000  # keys, those with the most pages first
MAX_TITLE = 40
NEARLY_ALL = 0.9

Steps = tuple[str, ...]


class Section(NamedTuple):
    name: str
    folder: str  # a visitor may type that too
    keys: tuple[str, ...]  # no page has two keys of one site's sections


_SECTIONS: Memo[list[Section]] = Memo(10_000)


def sections_of(corpus: Corpus, site: str) -> list[Section]:
    stamp = corpus.generations[site].stamp
    known = _SECTIONS.get(stamp)
    return _SECTIONS.put(stamp, _learn(corpus.only([site]))) if known is None else known


def condition(sections: Sequence[Section], text: str) -> Among:
    wanted = key_of(text)
    named = [each for each in sections if key_of(each.name) == wanted]
    found = named or [each for each in sections if each.folder and key_of(each.folder) == wanted]
    return Among(PATH, tuple(key for each in found for key in each.keys))


def counting(sections: Sequence[Section]) -> Counting:
    names = {key: each.name for each in sections for key in each.keys}
    terms = {"field": PATH, "size": len(names), "include": list(names)}
    return Counting({"terms": terms}, lambda counts: by_name((names[key], count) for key, count in counts.items()))


def _learn(corpus: Corpus) -> list[Section]:
    """A folder that holds nothing but listings, such as /tag/, is no section."""
    query = {"bool": {"must_not": {"term": {"kind": "listing"}}}}
    pages = {"filter": query, "aggs": {"keys": {"terms": {"field": PATH, "size": MAX_SURVEYED}}}}
    aggs = {"pages": pages, "with crumbs": {"filter": {"prefix": {PATH: FOLDERS_BESIDE_CRUMBS}}}}
    reply = corpus.ask({"size": 0, "aggs": aggs})["aggregations"]
    crumbs: Counter[Steps] = Counter()
    folders: Counter[Steps] = Counter()
    site = ""
    for bucket in reply["pages"]["keys"]["buckets"]:
        mark, site, *steps = bucket["key"].split(GAP)
        if steps[-1]:
            (crumbs if mark == CRUMBS else folders)[tuple(steps)] += bucket["doc_count"]
    by_crumbs = _branches(crumbs, sum(pages for steps, pages in crumbs.items() if len(steps) == 1))
    by_folders = _branches(folders, reply["pages"]["doc_count"])
    if len(by_crumbs) < 2 or 2 * sum(by_crumbs.values()) < sum(by_folders.values()):
        by_crumbs = {}
    found = [Section(steps[-1], "", _keys([CRUMBS], site, steps)) for steps in by_crumbs]
    names = _folder_names(corpus, site, list(by_folders), list(by_crumbs)) if by_folders else {}
    # Every search looks each key up, so there are none to spare.
    marks = [FOLDERS] if by_crumbs or not reply["with crumbs"]["doc_count"] else [FOLDERS, FOLDERS_BESIDE_CRUMBS]
    return found + [Section(name, steps[-1], _keys(marks, site, steps)) for steps, name in names.items()]


def _keys(marks: Sequence[str], site: str, steps: Steps) -> tuple[str, ...]:
    return tuple(key_for(mark, site, steps) + own for mark in marks for own in ("", GAP))


def _branches(pages: Mapping[Steps, int], total: int, above: Steps = ()) -> dict[Steps, int]:
    """One that holds nearly all, such as /docs/, gives way to its own branches."""
    level = Counter({steps: count for steps, count in sorted(pages.items()) if steps[:-1] == above})
    for steps, count in level.most_common(1):
        if count >= NEARLY_ALL * total and (len(below := _branches(pages, count, steps)) > 1 or len(level) == 1):
            del level[steps]
            level.update(below)
    return dict(level.most_common(MAX_SECTIONS))


def _folder_names(corpus: Corpus, site: str, folders: list[Steps], crumbs: list[Steps]) -> dict[Steps, str]:
    """What most breadcrumbs in the folder call it, or else its own page, or else its name made readable."""
    beside = {key_for(FOLDERS_BESIDE_CRUMBS, site, steps): steps for steps in folders}
    crumb_names = {key_for(CRUMBS, site, steps): steps[-1] for steps in crumbs}
    homes = {key_for(mark, site, steps) + GAP: steps for steps in folders for mark in (FOLDERS, FOLDERS_BESIDE_CRUMBS)}
    body: dict[str, Any] = {
        "post_filter": {"terms": {PATH: list(homes)}},
        "size": 10 * len(folders),
        "sort": "url",
        "_source": [PATH, "title", "headings", "quotable", "trail", "analyzer"],
    }
    if crumbs:
        inner = {"crumbs": {"terms": {"field": PATH, "include": list(crumb_names), "size": 1}}}
        body["aggs"] = {"in": {"terms": {"field": PATH, "include": list(beside), "size": len(beside)}, "aggs": inner}}
    reply, main = corpus.ask(body), corpus.main_analyzers(1)
    own: dict[Steps, str] = {}
    for page in sorted(
        (hit["_source"] for hit in reply["hits"]["hits"]), key=lambda page: page["analyzer"] not in main
    ):
        own.setdefault(next(homes[key] for key in page[PATH] if key in homes), _own_name(as_shown(page)))
    uses = Counter(own.values())
    names = {
        steps: own[steps] if own.get(steps) and uses[own[steps]] == 1 else _readable(steps[-1]) for steps in folders
    }
    for folder in reply["aggregations"]["in"]["buckets"] if crumbs else ():
        for crumb in folder["crumbs"]["buckets"]:
            if 2 * crumb["doc_count"] > folder["doc_count"]:
                names[beside[folder["key"]]] = crumb_names[crumb["key"]]
    return names


def _own_name(page: Mapping[str, Any]) -> str:
    """A heading counts if the title agrees with it. That of a server's list of files names the path."""
    headings = [heading for heading in page.get("headings", [])[:1] if heading in page["title"] and " /" not in heading]
    return next((name for name in (*page.get("trail", [])[-1:], *headings) if 0 < len(name) <= MAX_TITLE), "")


def _readable(folder: str) -> str:
    name = " ".join(regex.split("[-_ +]+", folder)).strip()
    name = regex.sub(r"^[a-z]{2}$|\b(?:[b-df-hj-np-tv-xz]{3,4}|api|faq)\b", lambda short: short[0].upper(), name)
    return name[:1].upper() + name[1:]
