"""How well the template is learned, with no landmarks to help: python -m benchmarks.template CORPUS [SITE...]

CORPUS holds one folder for each site. The words that publishing keeps and drops are compared with each site's own
main-content element. The learner never sees that answer: main, nav, header, footer, aside and article become div,
and roles are removed.
"""

import argparse
import hashlib
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from catalog.content import Content
from pipelines.extractors.base import Source
from pipelines.extractors.html import extract_html
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.link_text import LinkTexts
from pipelines.publishing.model.template import Sample, Split, Template, learn_layout, titles_of
from sites.site import Site

DROPPED_TARGET, KEPT_TARGET = 0.90, 0.99

MAIN_CONTENT = {
    "postgres": "body > div:not(.navheader, .navfooter)",
    "python": "[role=main]",
    "django": "#yui-main",
    "apache": "#page-content",
}
# Measured on request, and held to no target.
OTHER_SITES = {
    "git": "#header, #content",
    "sqlite": "body > :not(div.nosearch:first-of-type)",
    "handbook": "body > div:not(#banner)",
    "jdk": "main",
}

_LANDMARK = re.compile(r"(</?)(?:main|nav|header|footer|aside|article)(?=[\s>])", re.IGNORECASE)
_SITE = Site.model_validate({"start": "http://corpus.test/"})
# The answer travels through the extractor as a character that no page has, at the end of each text in the element.
_INSIDE = "\U0010fffd"


@dataclass
class Page:
    url: str
    content: Content
    inside: list[bool]  # for each block, whether it is in the main-content element


def read_page(url: str, body: bytes, selector: str) -> Page | None:
    """None for a page without the element, such as a redirect."""
    tree = LexborHTMLParser(html_to_unicode(None, body)[1])
    if not (main := tree.css(selector)):
        return None
    for node in [node for element in main for node in element.traverse(include_text=True)]:
        if node.tag == "img" and (alt := node.attrs.get("alt")) and alt.strip():
            node.attrs["alt"] = alt + _INSIDE
        elif (text := node.text_content) and any(map(str.isalnum, text)):
            node.replace_with(re.sub(r"(\w)", rf"\1{_INSIDE}", text, count=1))
    for node in tree.css("[role]"):
        del node.attrs["role"]
    markup = _LANDMARK.sub(r"\1div", tree.html or "")
    content = extract_html(Source(url, markup.encode(), "text/html; charset=utf-8"), _SITE)
    inside = [_INSIDE in block.text for block in content.blocks]
    plain = extract_html(Source(url, markup.replace(_INSIDE, "").encode(), "text/html; charset=utf-8"), _SITE)
    if len(plain.blocks) != len(inside):
        sys.exit(f"{url}: the marks changed the blocks")
    return Page(url, plain, inside)


def read_site(folder: Path, selector: str) -> Iterator[Page]:
    seen = set()
    for path in sorted(folder.rglob("*.html")):
        body = path.read_bytes()
        if (digest := hashlib.sha256(body).digest()) not in seen:
            seen.add(digest)
            if page := read_page(f"http://corpus.test/{path.relative_to(folder)}", body, selector):
                yield page


def split_pages(pages: list[Page]) -> list[Split]:
    sample, contents = Sample(), {page.url: page.content for page in pages if titles_of(page.content)}
    for url in contents:
        sample.offer(url, url)
    titles = {title for page in pages for title in titles_of(page.content)}
    template = Template(learn_layout(sample.pages(contents.__getitem__), titles), titles)
    splits = [template.split(page.url, page.url, page.content) for page in pages]
    with Tables() as tables:
        links = LinkTexts(tables, str)
        for page, split in zip(pages, splits, strict=True):
            links.add(page.url, page.content.links, split.dropped, {page.url})
        for page in pages:
            links.gather(page.url, [page.url])
        for page in pages:
            links.of([page.url])
    return splits


def shares(pages: list[Page], splits: list[Split]) -> tuple[float, float]:
    """Of the words outside the main content, the share dropped; of those inside, the share kept."""
    total, right = [0, 0], [0, 0]
    for page, split in zip(pages, splits, strict=True):
        for n, (block, inside) in enumerate(zip(page.content.blocks, page.inside, strict=True)):
            words = len(re.findall(r"\w+", block.text))
            total[inside] += words
            right[inside] += words * (inside != (n in split.dropped))
    return right[False] / max(total[False], 1), right[True] / max(total[True], 1)


def main() -> int:
    selectors = MAIN_CONTENT | OTHER_SITES
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sites", nargs="*", metavar="SITE", help=f"any of {', '.join(selectors)}")
    arguments = parser.parse_args()
    missed = False
    print(f"{'site':10}{'pages':>7}{'outside dropped':>17}{'inside kept':>13}{'CPU seconds':>13}")
    for name in arguments.sites or MAIN_CONTENT:
        if name not in selectors or not (pages := list(read_site(arguments.corpus / name, selectors[name]))):
            parser.error(f"{arguments.corpus / name} is not one of the known sites")
        started = time.process_time()
        splits = split_pages(pages)
        seconds = time.process_time() - started
        dropped, kept = shares(pages, splits)
        print(f"{name:10}{len(pages):7}{dropped:17.2%}{kept:13.2%}{seconds:13.2f}", flush=True)
        missed |= name in MAIN_CONTENT and (dropped < DROPPED_TARGET or kept < KEPT_TARGET)
    return missed


if __name__ == "__main__":
    sys.exit(main())
