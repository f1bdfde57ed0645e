"""A page's breadcrumbs: the names of the pages above it, without the home page, and then its own."""

import re
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from catalog.content import Content
from pipelines.extractors.blocks import clean
from pipelines.extractors.html.addresses import Addresses
from pipelines.extractors.html.fields.linked_data import LinkedData

MAX_CRUMBS = 12
MAX_NAME = 200
TOP_BLOCKS = 200

_NAMED = ", ".join(f"[{name}*=breadcrumb i]" for name in ("class", "id", "aria-label", "itemtype", "typeof"))
_OTHERS = '[class*=crumbs i], [id*=crumbs i], [class*="-ariane" i], [aria-label*=ariane i]'
_TRAIL = f":is(nav, ol, ul, div, p, span, td):is({_NAMED}, {_OTHERS})"
_ONLY_MENTIONS = re.compile(r"\b(?:has|with|without|no|show|hide)[-_]breadcrumb", re.IGNORECASE)
_SEPARATORS = " >›»→/|\\·•<‹«▸▶❯-–—"
_HOME = re.compile(r"(?:/[a-z]{2}(?:[-_]\w\w)?)?/?(?:(?:index|default|home)(?:\.\w+)?/?)?", re.IGNORECASE)


class _Crumb(NamedTuple):
    name: str
    address: str | None  # as written
    is_current: bool = False


def may_have_trail(markup: str, content: Content) -> bool:
    """Most pages without one are spared the search of their tree. Rarer names are looked for where that is cheap."""
    if "readcrumb" in markup or (content.language == "fr" and "riane" in markup):
        return True
    return "crumb" in " ".join({block.container for block in content.blocks[:TOP_BLOCKS]}).lower()


def read_trail(tree: LexborHTMLParser, linked: LinkedData, addresses: Addresses) -> list[str]:
    """The last name is empty if the trail stops short of the page."""
    crumbs = _declared(linked) or _shown(tree)
    here = addresses.resolve("")
    names: list[str] = []
    for place, crumb in enumerate(crumbs):
        url = addresses.resolve(crumb.address) if crumb.address and crumb.address[0] != "#" else ""
        address, is_last = urlsplit(url), place == len(crumbs) - 1
        if not place and (_HOME.fullmatch(address.path) and not address.query if url else crumb.name.lower() == "home"):
            continue
        if crumb.is_current or url.rstrip("/") == here.rstrip("/") or (is_last and not url):
            return [*names, crumb.name] if names or crumb.name else []
        names += [crumb.name] if crumb.name else []
    return [*names, ""] if names else []


def _declared(linked: LinkedData) -> list[_Crumb]:
    if not linked.mentions("BreadcrumbList"):
        return []
    inside = [linked.resolved(thing.get("breadcrumb")) for thing in linked.subjects]
    for trail in (*linked.of_type("BreadcrumbList"), *inside):
        if isinstance(trail, dict) and isinstance(items := trail.get("itemListElement"), list):
            listed = [item for item in map(linked.resolved, items[:MAX_CRUMBS]) if isinstance(item, dict)]
            listed.sort(key=lambda item: str(item.get("position", "")).zfill(4))
            return list(map(_listed, listed))
    return []


def _listed(item: dict[str, Any]) -> _Crumb:
    page = inner if isinstance(inner := item.get("item"), dict) else {"@id": inner}
    name, address = item.get("name") or page.get("name"), page.get("url") or page.get("@id")
    return _Crumb(_name(name if isinstance(name, str) else ""), address if isinstance(address, str) else None)


def _shown(tree: LexborHTMLParser) -> list[_Crumb]:
    """A wrapper may be named for the trail that it holds, and so may each crumb."""
    node = tree.css_first(_TRAIL)
    while node is not None and (inner := _inner_trail(node)) is not None:
        node = inner
    if node is None or _ONLY_MENTIONS.search(node.attributes.get("class") or "") or node.css_first("main, article"):
        return []
    if (first := node.css_first("li")) is not None and first.parent is not None:
        crumbs = [_item(item) for item in first.parent.iter() if item.tag == "li" and not _is_aside(item)]
    elif links := node.css("a[href]"):
        crumbs = [_Crumb(_name(link.text()), link.attributes["href"], _is_current(link)) for link in links]
        last = links[-1].text()
        crumbs.append(_Crumb(_name(node.text().rpartition(last)[2]) if last else "", None))
    else:
        return []
    crumbs = [crumb for crumb in crumbs if crumb.address or (crumb.name and not crumb.name.endswith(":"))]
    return crumbs if len(crumbs) <= MAX_CRUMBS else []


def _inner_trail(node: LexborNode) -> LexborNode | None:
    inner = next((each for each in node.css(_TRAIL) if each.mem_id != node.mem_id), None)
    is_trail = inner is not None and (inner.tag in ("nav", "ol", "ul") or len(inner.css("a[href]")) > 1)
    return inner if is_trail and inner is not None and not _is_in_item(inner, node) else None


def _is_in_item(node: LexborNode, top: LexborNode) -> bool:
    above = node.parent
    while above is not None and above.mem_id != top.mem_id and above.tag != "li":
        above = above.parent
    return above is not None and above.mem_id != top.mem_id


def _item(item: LexborNode) -> _Crumb:
    link = item.css_first("a[href]")
    if link is None:
        return _Crumb(_name(item.text()), None, _is_current(item))
    return _Crumb(_name(link.text()), link.attributes["href"], _is_current(item) or _is_current(link))


def _is_aside(item: LexborNode) -> bool:
    return bool(re.search(r"aside|right|separator|divider", item.attributes.get("class") or ""))


def _is_current(node: LexborNode) -> bool:
    return (node.attributes.get("aria-current") or "false") != "false"


def _name(text: str) -> str:
    return clean(text[: 10 * MAX_NAME]).strip(_SEPARATORS)[:MAX_NAME]
