"""The documents that a page shows in a viewer, which is given their address in its own, an attribute or a script."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from catalog.content import Link
from pipelines.extractors.html.addresses import Addresses

MAX_ADDRESS = 4000

_ATTRIBUTES = ("src", "source", "data-src", "data-source", "data-url", "data-file", "data-pdf", "data-pdf-url")
_HOLDERS = ", ".join(f'[{name}*=".pdf"]:not(iframe, embed, img)' for name in _ATTRIBUTES)
_PDF = re.compile(r"[^<>]+\.pdf(?:[?#]\S*)?")
_SHOWS = re.compile(r"getDocument|PDFObject|AdobeDC|[vV]iewer|[fF]lip[bB]ook")
_QUOTED_PDF = re.compile(r"""(?<![+\s])\s*["']([^"'<>{}\s]{1,2000}\.pdf)["']""")
_GIVEN = re.compile(r"(?:[?&#]\w+=|#)([^&#=]+\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|epub)(?:%3F[^&#]*)?)(?=[&#]|$)", re.I)
_FILE = re.compile(r"[?&]file=([^&#]+)")
_VIEWER = re.compile(r"(?:viewer(?:js)?|gview)(?:\.html?|/|/index\.html)?$", re.I)


def embedded_documents(tree: LexborHTMLParser, markup: str) -> Iterator[Link]:
    """The addresses are as written."""
    if ".pdf" not in markup:
        return
    for node in tree.css(_HOLDERS):
        addresses = ((node.attributes.get(name) or "")[:MAX_ADDRESS] for name in _ATTRIBUTES)
        yield from (Link(address, kind="frame") for address in filter(_PDF.fullmatch, addresses))
    for script in tree.css("script:not([type*=json])"):
        if _SHOWS.search(code := script.text()):
            yield from (Link(address, kind="frame") for address in _QUOTED_PDF.findall(code.replace("\\/", "/")))


def look_through_viewers(links: list[Link]) -> None:
    """A link to a page that is nothing but a viewer becomes one to its document. Any other frame is kept beside it."""
    for link in [link for link in links if link.kind == "frame" or "iew" in link.url]:
        is_viewer = bool(_VIEWER.search(link.url.partition("?")[0]))
        found = _GIVEN.search(f"{link.url}#{link.fragment}"[:MAX_ADDRESS]) or (is_viewer and _FILE.search(link.url))
        # A bare name, unlike a path, may be one that only the server can look up.
        if not found or ("/" not in (address := unquote(found[1])) and not link.url.partition("?")[0].endswith("html")):
            continue
        if not (document := Addresses(link.url, "", "utf-8").resolve(address)):
            continue
        if is_viewer:
            link.url, link.fragment = document, ""
        elif link.kind == "frame":
            links.append(Link(document, kind="frame"))
