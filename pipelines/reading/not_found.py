"""Signs that a page which answers 200 is a "not found" page."""

import hashlib
import itertools
import re
from urllib.parse import unquote, urlsplit

from catalog.content import Content

MAX_OWN_WORDS = 100  # a longer page that is titled "404 Not Found" is about the error
MAX_BLOCKS = 1000

_PHRASES = (
    r"(?:(?:the|this|that|requested) )*(?:(?:page|file|document|article|resource|content|url) )?(?:was |is )?not found"
    r"|(?:(?:the|this|that|requested) )*page (?:you (?:requested|are looking for|were looking for) )?"
    r"(?:can ?not|can t|could not|couldn t) be found"
    r"|(?:the |this |that )?page (?:does not|doesn t|no longer) exists?"
    r"|we (?:can ?not|can t|could not|couldn t) find (?:that|this|the) page"
    r"|(?:die )?(?:seite )?(?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada"
    r"|pagina non trovata|página não encontrada|pagina niet gevonden|nie znaleziono strony|sidan hittades inte"
    r"|страница не найдена|页面未找到|页面不存在|找不到页面|ページが見つかりません"
)
_NUMBER = r"(?:http )?(?:error |fehler |erreur )?404(?: error)?"
_HEADLINE = re.compile(
    rf"(?:(?:oops|sorry|error) )?(?:(?:{_NUMBER} )?(?:{_PHRASES})(?: {_NUMBER})?|error 404|404 error)"
)
_ANYWHERE = re.compile(rf"{_PHRASES}|no such|does not exist|could not find|not here|\b404\b")
_TITLE_PARTS = re.compile(r" [-–—·»] |\||::")


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def headline(content: Content) -> str:
    """The title, main heading or only line beside the links of a short page, if it says nothing but "not found"."""
    heading = next((block.text for block in content.blocks if block.kind == "h1"), "")
    line, lines = "", list(itertools.islice((block.text for block in content.blocks if not block.linked), 2))
    if len(lines) == 1 or len(content.blocks) == 1:
        line = lines[0] if lines else content.blocks[0].text
    for text in (*_TITLE_PARTS.split(content.title), heading, line):
        if len(text) < 100 and _HEADLINE.fullmatch(_plain(text)):
            own = sum(block.text.count(" ") + 1 for block in content.blocks if block.linked * 2 < len(block.text))
            return text.strip() if own <= MAX_OWN_WORDS else ""
    return ""


def gist(url: str, content: Content) -> str:
    """Equal for the pages that a server gives for any two addresses that do not exist. Empty if it cannot be one."""
    if not 0 < len(content.blocks) <= MAX_BLOCKS:
        return ""
    text = bare = _text(content)
    parts = urlsplit(url)
    target = parts.path + (f"?{parts.query}" if parts.query else "")
    if len(target) > 1:
        for echo in (target, unquote(target), parts.path):
            bare = bare.replace(echo, "")
    # A page that names its own address is no error page for that alone.
    if bare != text and not _ANYWHERE.search(_plain(bare)):
        bare = text
    return hashlib.sha1(bare.encode(), usedforsecurity=False).hexdigest()


class Apology:
    """What a server says for an address that cannot exist, for one that adds the time, an id or the address to it."""

    def __init__(self, url: str, content: Content) -> None:
        self._address, self._words = _words(unquote(url)), _words(_text(content))
        self.is_clear = bool(_ANYWHERE.search(_plain(_text(content).replace(urlsplit(url).path, ""))))

    def is_repeated(self, url: str, content: Content) -> bool:
        return self._words ^ _words(_text(content)) <= self._address | _words(unquote(url))


def _text(content: Content) -> str:
    return "\n".join([content.title, *(block.text for block in content.blocks)])


def _words(text: str) -> set[str]:
    return set(filter(str.isalpha, _plain(text).split()))
