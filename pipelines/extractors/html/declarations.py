"""What a page declares about itself: title, meta tags, link relations and scripts."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from catalog.content import Content, Link
from pipelines.extractors.html.addresses import Addresses
from pipelines.extractors.html.dates import own_date
from pipelines.extractors.html.elements import CONTAINERS
from pipelines.extractors.html.visibility import Attributes
from pipelines.extractors.html.writer import tidy
from sites.audience import roles_in

MAX_DECLARED = 2000
MAX_ALTERNATES = 500

# A stray tag can push the title into the body. Any other title labels a drawing.
_HOLDS_TITLE = CONTAINERS | {"head", "body", "font"}
_META_KEYS = ("name", "property", "http-equiv", "itemprop")
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_REFRESH = re.compile(r"\s*(\d{1,9}(?:\.\d*)?|\.\d+)[\s;,]+(?:url\s*=\s*)?(.+)", re.IGNORECASE | re.DOTALL | re.ASCII)
_ROLES = re.compile("-(?i:roles)")
_LANGUAGE = re.compile(r"\s*([a-z]{2,3})(?![a-z])")
_LANGUAGE_TAG = re.compile(r"x-default|[a-z]{2,3}(?:-[a-z0-9]{2,8}){0,3}")


def read_declarations(
    tree: LexborHTMLParser, nodes: list[LexborNode], labelled: list[LexborNode], addresses: Addresses, content: Content
) -> None:
    """Fills in the content from the page's title, meta, link and script elements. The first of a name counts."""
    meta: dict[str, str] = {}
    linked_data, items = [], []
    for node in nodes:
        attributes = node.attributes
        if node.tag == "title":
            if not content.title and node.parent and node.parent.tag in _HOLDS_TITLE:
                content.title = tidy(node.text())[:MAX_DECLARED]
        elif node.tag == "link":
            _read_relation(attributes, addresses, content)
        elif node.tag == "script":
            kind = _word(attributes, "type")
            if kind == "application/ld+json":
                linked_data.append(node.text())
            elif kind in ("", "module") or "script" in kind:
                content.has_scripts = True
        elif value := (attributes.get("content") or "").strip():
            # In the body, a date that is microdata may be that of a comment.
            if "date" in _word(attributes, "itemprop") and node.parent and node.parent.tag != "head":
                items.append(node)
                continue
            for name in {_word(attributes, key) for key in _META_KEYS}:
                if name in ("robots", "siteseek"):
                    content.robots.append(value)
                # A refresh in <noscript> leads to a page that asks for JavaScript.
                elif name != "refresh" or (node.parent and node.parent.tag != "noscript"):
                    meta.setdefault(name, value)

    content.title = content.title or _first(meta, "og:title", "dc.title")
    content.description = _first(meta, "description", "og:description", "dc.description", "dcterms.description")
    content.keywords = _first(meta, "keywords", "dc.subject", "dcterms.subject")
    content.language = _language(tree, meta)
    content.date = own_date(tree, meta, linked_data, [*items, *labelled], content)
    read_refresh(meta.get("refresh", ""), addresses, content)


def declared_roles(tree: LexborHTMLParser, markup: str) -> list[list[str]]:
    """Of each siteseek-roles meta tag, even in a part of the page that is not read."""
    tags = (node.attributes for node in tree.css("meta")) if _ROLES.search(markup) else ()
    lists = (
        roles_in(attributes.get("content") or "")
        for attributes in tags
        if any(_word(attributes, key) == "siteseek-roles" for key in _META_KEYS)
    )
    return list(filter(None, lists))


def _word(attributes: Attributes, name: str) -> str:
    return (attributes.get(name) or "").strip().lower()


def _first(meta: dict[str, str], *names: str) -> str:
    return next((tidy(meta[name])[:MAX_DECLARED] for name in names if name in meta), "")


def _read_relation(attributes: Attributes, addresses: Addresses, content: Content) -> None:
    relations = _word(attributes, "rel").split()
    if not (address := attributes.get("href")):
        return
    if "canonical" in relations:
        content.canonical = content.canonical or addresses.resolve(address)
    elif "alternate" in relations and _word(attributes, "type").startswith(_FEED_TYPES):
        if url := addresses.resolve(address):
            content.links.append(Link(url, kind="feed"))
    elif "alternate" in relations and (tag := _word(attributes, "hreflang").replace("_", "-")):
        if (
            _LANGUAGE_TAG.fullmatch(tag)
            and len(content.alternates) < MAX_ALTERNATES
            and (url := addresses.resolve(address))
        ):
            content.alternates.setdefault(tag, url)
    elif ("next" in relations or "prev" in relations) and (url := addresses.resolve(address)):
        content.links.append(Link(url))


def read_refresh(value: str, addresses: Addresses, content: Content) -> None:
    if not (found := _REFRESH.match(value)):
        return
    address = found[2]
    if address[0] in "'\"":
        address = address[1:].partition(address[0])[0]
    if address.strip(" ;,") and address.lower() != "url=" and (url := addresses.resolve(address)):
        content.refresh, content.refresh_seconds = url, float(found[1])


def _language(tree: LexborHTMLParser, meta: dict[str, str]) -> str:
    return next((found[1] for tag in _tags(tree, meta) if (found := _LANGUAGE.match(tag)) and found[1] != "und"), "")


def read_locale(tree: LexborHTMLParser, meta: dict[str, list[str]], language: str) -> str:
    """The language with its region, if the page gives one."""
    tags = (tag.replace("_", "-") for tag in _tags(tree, {name: values[0] for name, values in meta.items()}))
    return next((tag for tag in tags if tag.startswith(f"{language}-") and _LANGUAGE_TAG.fullmatch(tag)), "")


def _tags(tree: LexborHTMLParser, meta: dict[str, str]) -> list[str]:
    tags = [_word(node.attributes, name) for node in (tree.root, tree.body) if node for name in ("lang", "xml:lang")]
    tags += [meta.get(name, "").lower() for name in ("content-language", "dc.language", "language", "og:locale")]
    return tags
