"""Where a served page leaves room for its scripts: an empty element in its content, or words that say "Loading"."""

import functools
import re
from collections.abc import Iterator

import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode

from catalog.content import Content
from sites.urls.routes import route_of, shell_of

ENOUGH_CHARACTERS = 2000  # with this much text of its own, a page is what it is without its scripts
MAX_LOOKED_AT = 200  # empty elements

_AROUND = ("nav", "header", "footer", "aside", "dialog")
_AROUND_ROLES = ("navigation", "search", "banner", "contentinfo", "complementary", "dialog")
_IN_SURROUNDINGS = re.compile(rf"(?:^|/)(?:\w+[#.](?:site-?)?)?(?:{'|'.join(_AROUND)})(?![\w-])")
_is_around = functools.lru_cache(1024)(_IN_SURROUNDINGS.search)
_BOXES = "div, section, main, article, ul, ol, table, tbody"
_CUSTOM = re.compile(rb"</([a-z][a-z0-9]*-[a-z0-9-]+)>")
_MOUNTS = (
    "#app, #root, #__next, #__nuxt, #___gatsby, app-root, [ng-view], [ui-view], main, [role=main], [aria-busy=true]"
)
_WAITING = re.compile(
    r"(?:loading|please wait|wird geladen|chargement|cargando|caricamento|carregando|laden|загрузка|加载中|読み込み中)"
    r"(?:\W*|\b.{0,40}(?:\.\.\.|…))",
    re.IGNORECASE,
)
_BUSY_CLASS = re.compile(r"load(?:ing|er)|spinner|skeleton|sentinel", re.IGNORECASE)
_ADDRESS = re.compile(r"/\w|\.json\b")
# After "||" it loads a spare copy of a library that is missing.
_WRITES = re.compile(r"(?<!\|\|)(?<!\|\| )document\.write\b")
_WATCHES_SCROLLING = re.compile(r"""IntersectionObserver|onscroll|["'.]scroll["'(]""")
_ADDS = re.compile(r"fetch\(|XMLHttpRequest|\$\.(?:ajax|get)|innerHTML|insertAdjacent|append")
_SEARCH_PAGE = re.compile(r"[^?]*/search(?:\.html?|/|/index\.html)?")
_NUMBER = re.compile(r"[0-9a-f]{8,}|\d+")


class Gaps(msgspec.Struct, frozen=True):
    names: tuple[str, ...] = ()  # the same on pages of one kind
    waits: bool = False  # plainly, as an application's mount point does
    own_characters: int = ENOUGH_CHARACTERS  # outside links, menus and footers


def find_gaps(url: str, body: bytes, content: Content) -> Gaps:
    """Most pages have enough text, and cost only a count of their first blocks."""
    own = 0
    for block in content.blocks:
        if block.linked < len(block.text) and not _is_around(block.container):
            own += len(block.text) - block.linked
            if own >= ENOUGH_CHARACTERS:
                return Gaps()
    tree = LexborHTMLParser(body)
    signs = [node.tag or "" for node in tree.css(_MOUNTS) if _is_empty(node)]
    signs += ["waiting" for block in content.blocks if not block.linked and _WAITING.fullmatch(block.text)]
    if any(route_of(link.url) and shell_of(link.url) == shell_of(url) for link in content.links):
        signs.append("routes")
    hints = set(_hints(tree, body))
    if _SEARCH_PAGE.fullmatch(url) and tree.css_first("form input"):  # its room for results waits for a query
        hints = {name for name in hints if "search" not in name.lower()}
    return Gaps(tuple(sorted({*signs, *hints})), bool(signs), own)


def _hints(tree: LexborHTMLParser, body: bytes) -> Iterator[str]:
    inline = [script.text() for script in tree.css("script:not([src]):not([type*=json])")]
    if any(_WATCHES_SCROLLING.search(code) and _ADDS.search(code) for code in inline):
        yield "scrolling"
    if _WRITES.search(code := "\n".join(inline)):
        yield "writing"
    boxes = ", ".join([_BOXES, *{name.decode() for name in _CUSTOM.findall(body)[:MAX_LOOKED_AT]}])
    empty = tree.css(f"body :is({boxes}):not(:has(> :not(div, span, script, noscript)))")
    for node in [node for node in empty if not node.text(deep=False, strip=True)][:MAX_LOOKED_AT]:
        if (name := _handle(node, code)) and _is_empty(node) and not _is_in_surroundings(node):
            yield _NUMBER.sub("", name)


def _handle(node: LexborNode, code: str) -> str:
    """What a script would find the element by. Most empty elements only clear floats or draw lines."""
    attributes = node.attributes
    if "-" in (tag := node.tag or ""):
        return tag
    if name := attributes.get("id"):
        return f"#{name}"
    for name in (attributes.get("class") or "").split():
        if _BUSY_CLASS.search(name) or f".{name}'" in code or f'.{name}"' in code:
            return f".{name}"
    names = (name for name, value in attributes.items() if name.startswith(("data-", "hx-")) and value)
    return next((name for name in names if _ADDRESS.search(attributes[name] or "")), "")


def _is_empty(node: LexborNode) -> bool:
    texts = (each for each in node.traverse(include_text=True) if (each.text_content or "").strip())
    is_mute = all(text.parent and text.parent.tag in ("script", "noscript", "style") for text in texts)
    return is_mute and not node.css_first("img, svg, video, iframe, object, input")


def _is_in_surroundings(node: LexborNode | None) -> bool:
    while node and node.is_element_node:
        if node.tag in _AROUND or node.attributes.get("role") in _AROUND_ROLES:
            return True
        node = node.parent
    return False
