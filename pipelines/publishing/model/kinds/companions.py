"""Pages that exist for the sake of another: its talk page, and a stub that only says where it is now."""

import re
from collections.abc import Callable, Collection, Iterable
from urllib.parse import unquote

from catalog.content import Content
from pipelines.publishing.model.kinds.entries import ResolveFor
from pipelines.publishing.model.kinds.names import Directory, letters
from pipelines.publishing.model.link_text import says_something
from pipelines.publishing.model.template import Split

# Beside its heading and its link, a stub has no more characters than this.
MAX_STUB = 80
_MAX_STUB_LINES = 6
_MAX_TAB = 24

# "Talk:X", "Diskussion:X", "Comments on “X”".
_ABOUT = re.compile(r"[^:：]{2,30}[:：] ?(.+)|[^\"“„«]{2,30}[\"“„«] ?(.+?) ?[\"”“»]")


class Companions:
    """A talk page is named after an article, whose template leads to it by a word of its own, such as "Discussion"."""

    def __init__(self, directory: Directory, resolve: ResolveFor, load: Callable[[str], tuple[Content, Split]]) -> None:
        self._directory, self._resolve, self._load = directory, resolve, load

    def subjects(self, key: str, content: Content) -> set[str]:
        """The pages that this one links to and is named after."""
        pages = self._directory.pages
        if not (about := _ABOUT.fullmatch(pages[key].name)):
            return set()
        targets = set(map(self._resolve(key), {link.url for link in content.links}))
        return {to for to in targets if to and pages[to].name == (about[1] or about[2])}

    def has_tab(self, article: str, talk_page: str) -> bool:
        (content, split), name = self._load(article), self._directory.pages[article].name
        tabs = (link for link in content.links if link.block in split.dropped and len(link.text) <= _MAX_TAB)
        resolve = self._resolve(talk_page)
        return any(name not in tab.text and says_something(tab.text) and resolve(tab.url) == talk_page for tab in tabs)

    def is_stub(self, key: str, link_texts: Iterable[str], urls: Iterable[str]) -> bool:
        """Whether a bare page's own name leads to its target, which has these link texts and further URLs."""
        name = letters(self._directory.pages[key].name)
        last_steps = (re.split("[/=]", unquote(url).rstrip("/"))[-1] for url in urls)
        return bool(name) and name in map(letters, [*link_texts, *last_steps])

    def bare_target(self, key: str, content: Content, dropped: Collection[int]) -> str:
        """Where a page leads that is little more than a link, or ""."""
        if len(content.blocks) - len(dropped) > _MAX_STUB_LINES:
            return ""
        pages, links = self._directory.pages, [link for link in content.links if link.block >= 0]
        links = [link for link in links if link.block not in dropped]
        if len(links) != 1 or not (target := self._resolve(key)(links[0].url)) or not pages[target].is_html:
            return ""
        own = [block for n, block in enumerate(content.blocks) if n not in dropped and block.kind != "h1"]
        rest = " ".join(block.text for block in own).replace(links[0].text, "")
        is_bare = len(rest) <= MAX_STUB and not any(map(str.isdigit, rest))
        is_renamed = target != key and letters(pages[key].name) not in letters(pages[target].declared)
        return target if is_bare and is_renamed and self._directory.is_name(links[0].text, target) else ""
