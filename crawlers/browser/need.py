"""Which pages need the browser, when `render` is "auto". The served page gives a suspicion, and trials decide."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from cachetools import LRUCache
from selectolax.lexbor import LexborHTMLParser

from catalog.content import unpack
from pipelines.reading.reply import Reading
from sites.robots import forbidding
from sites.urls.routes import route_of, shell_of

FEW_CHARACTERS, FEW_LINKS = 200, 10
TRIALS = 3  # of one kind of page, before its scripts count as adding nothing
MORE_TRIALS = 10  # if they add the same to each page, or the pages plainly wait for them
SHARE = 0.25  # of a page's own text, that scripts must add to be worth a browser for every page like it
LINK_CHARACTERS = 20  # what a new link counts as
MAX_KINDS = 10_000

_TYPED = "form :is(textarea, input:not([type=hidden]))"
_LITERAL = re.compile(r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|\b\d\w*""")
_NAME = re.compile(r"\w+")


def may_need_browser(reading: Reading, body: bytes) -> bool:
    if not reading.has_scripts or reading.not_found:
        return False
    if is_shell(reading, body):
        return True
    return not forbidding("noindex", reading.robots) and (bool(reading.gaps.names) or _is_thin(reading, body))


def is_shell(reading: Reading, body: bytes) -> bool:
    """Whether the page is nothing without its scripts, so that runs in which they add nothing prove nothing."""
    if reading.gaps.waits:
        return _is_short(reading)
    return not (reading.characters or reading.links or LexborHTMLParser(body).css_first("img"))


def _is_short(reading: Reading) -> bool:
    return reading.characters < FEW_CHARACTERS and len(reading.links) < FEW_LINKS


def _is_thin(reading: Reading, body: bytes) -> bool:
    """A form with a few words around it, such as a search page, is short by nature."""
    if not _is_short(reading):
        return False
    return reading.characters < FEW_CHARACTERS / 2 or not LexborHTMLParser(body).css_first(_TYPED)


def additions(fetched: Reading, rendered: Reading, data: Iterable[str]) -> dict[int, int]:
    """What the scripts added that a search or the crawl would use, each as its hash and its weight in characters."""
    before, after = unpack(fetched.packed), unpack(rendered.packed)
    texts = {after.title, after.description, *after.robots, *(block.text for block in after.blocks)}
    texts -= {before.title, before.description, *before.robots, *(block.text for block in before.blocks)}
    texts |= set(before.robots) - set(after.robots)
    texts |= set(map(repr, after.roles)) - set(map(repr, before.roles))
    addresses = {*rendered.links} - {*fetched.links} | {*data}
    return {hash(text): len(text) for text in texts} | dict.fromkeys(map(hash, addresses), LINK_CHARACTERS)


class Kind(NamedTuple):
    """Pages whose scripts are likely to behave alike."""

    name: str
    is_promising: bool = False


def kinds_of(url: str, reading: Reading, body: bytes) -> list[Kind]:
    """The slides of a talk are many routes to one page's text, and a menu's `#!/cart` is one route on every page."""
    code = _code_of(reading, body)
    if route := route_of(url):
        return [Kind(shell_of(url), is_promising=True), Kind(code + route)]
    return [Kind(code, reading.gaps.waits and reading.gaps.own_characters < FEW_CHARACTERS)]


def _code_of(reading: Reading, body: bytes) -> str:
    """Equal for pages with the same code and the same gaps, whatever the ids, tokens and texts in their scripts."""
    names = set(reading.gaps.names)
    for script in LexborHTMLParser(body).css("script:not([type*=json])"):
        if source := script.attributes.get("src"):
            names.add(source.partition("?")[0].lstrip("./"))
        else:
            names.update(_NAME.findall(_LITERAL.sub(" ", script.text())))
    return hashlib.sha256(repr(sorted(names)).encode()).hexdigest()


@dataclass
class _Trials:
    common: Mapping[int, int]  # what was added to every page
    count: int = 0
    are_useful: bool = False


class IdleScripts:
    """Learns during a crawl which scripts add nothing, as for analytics, or the same to every page, as a banner."""

    def __init__(self) -> None:
        self._kinds = LRUCache[Kind, _Trials](MAX_KINDS)

    def are_idle(self, kind: Kind) -> bool:
        trials = self._kinds.get(kind)
        if trials is None or trials.are_useful:
            return False
        return trials.count >= (MORE_TRIALS if kind.is_promising or trials.common else TRIALS)

    def observe(self, kind: Kind, added: Mapping[int, int], own_characters: int = 0) -> None:
        trials = self._kinds.setdefault(kind, _Trials(added))
        both = {**trials.common, **added}
        trials.common = {name: weight for name, weight in trials.common.items() if name in added}
        differing = sum(both.values()) - sum(trials.common.values())
        trials.are_useful |= differing > (SHARE * own_characters if own_characters >= FEW_CHARACTERS else 0)
        trials.count += 1
