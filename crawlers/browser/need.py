"""Which pages need the browser, when `render` is "auto"."""

import hashlib
import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from catalog.content import unpack
from pipelines.reading.reply import Reading

FEW_CHARACTERS, FEW_LINKS = 200, 10
TRIALS = 3  # of one set of scripts, before they count as adding nothing

_TYPED = "form :is(textarea, input:not([type=hidden]))"
_MOUNTS = "#app, #root, #__next, #__nuxt, #___gatsby, app-root"
_WAITING = re.compile(r"loading\b|please wait|wird geladen|chargement|cargando|加载中", re.IGNORECASE)


def is_thin(reading: Reading, body: bytes) -> bool:
    """A form with a few words around it, such as a search page, is short by nature."""
    if not reading.has_scripts or reading.characters >= FEW_CHARACTERS or len(reading.links) >= FEW_LINKS:
        return False
    is_form = reading.characters >= FEW_CHARACTERS / 2 and LexborHTMLParser(body).css_first(_TYPED)
    return not is_form or is_placeholder(reading, body)


def is_placeholder(reading: Reading, body: bytes) -> bool:
    """Whether the page plainly waits for its scripts, so that one run in which they add nothing proves nothing."""
    tree = LexborHTMLParser(body)
    is_blank = not (reading.characters or reading.links or tree.css_first("img"))
    is_waiting = any(_WAITING.match(block.text) for block in unpack(reading.packed).blocks)
    return is_blank or is_waiting or any(not node.text(strip=True) for node in tree.css(_MOUNTS))


def has_gained(fetched: Reading, rendered: Reading) -> bool:
    """Whether the scripts added anything that a search or the crawl would use."""
    before, after = unpack(fetched.packed), unpack(rendered.packed)
    return (
        (before.title, before.description, before.robots) != (after.title, after.description, after.robots)
        or not {block.text for block in after.blocks} <= {block.text for block in before.blocks}
        or not set(rendered.links) <= set(fetched.links)
    )


def scripts_of(body: bytes) -> bytes:
    """Equal for pages with the same scripts, and the same empty elements for them to fill."""
    tree, digest = LexborHTMLParser(body), hashlib.sha256()
    for node in tree.css("script, body :empty:not(a, br, hr, img, input, td)"):
        digest.update((node.html or "").encode(errors="replace"))
    return digest.digest()


class IdleScripts:
    """Learns during a crawl which scripts add nothing, such as those for analytics."""

    def __init__(self) -> None:
        self._idle: Counter[bytes] = Counter()
        self._useful: set[bytes] = set()

    def __contains__(self, scripts: bytes) -> bool:
        return self._idle[scripts] >= TRIALS and scripts not in self._useful

    def observe(self, scripts: bytes, *, useful: bool) -> None:
        if useful:
            self._useful.add(scripts)
        else:
            self._idle[scripts] += 1
