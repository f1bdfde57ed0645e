"""Pages that exist for the sake of another: its talk page, and a stub that only says where it is now."""

import re
from collections.abc import Collection, Container, Iterable, Iterator
from urllib.parse import unquote

from catalog.content import Content
from pipelines.publishing.model.kinds.entries import Resolve
from pipelines.publishing.model.kinds.names import Directory, letters
from pipelines.publishing.model.link_text import says_something

# Beside its heading and its link, a stub has no more characters than this.
MAX_STUB = 80
_MAX_STUB_LINES = 6
_MAX_TAB = 24

# "Talk:X", "Diskussion:X", "Comments on “X”".
_ABOUT = re.compile(r"[^:：]{2,30}[:：] ?(.+)|[^\"“„«]{2,30}[\"“„«] ?(.+?) ?[\"”“»]")


class Companions:
    """Add every page, then ask."""

    def __init__(self, directory: Directory, resolve: Resolve) -> None:
        self._directory, self._resolve = directory, resolve
        self._subjects = {
            key: about[1] or about[2]
            for key, names in directory.pages.items()
            if (about := _ABOUT.fullmatch(names.name))
        }
        self._tabs: set[tuple[str, str]] = set()  # from a page to one that is named after it
        self._ways_back: set[tuple[str, str]] = set()
        self._bare: dict[str, str] = {}  # from a page that is little more than a link to that link's target

    def add(self, key: str, content: Content, dropped: Collection[int]) -> None:
        if self._subjects:
            self._add_tabs(key, content, dropped)
        if len(content.blocks) - len(dropped) <= _MAX_STUB_LINES:
            self._add_if_bare(key, content, dropped)

    def talk_pages(self) -> set[str]:
        """Each is named after an article, whose template leads to it by a word of its own, such as "Discussion"."""
        return {talk for _, talk in self._tabs & self._ways_back}

    def bare_pages(self) -> Iterator[tuple[str, str]]:
        """With their targets. The target of none is bare itself."""
        return ((key, target) for key, target in self._bare.items() if target not in self._bare)

    def is_stub(self, key: str, link_texts: Iterable[str], urls: Iterable[str]) -> bool:
        """Whether a bare page's own name leads to its target, which has these link texts and further URLs."""
        name = letters(self._directory.pages[key].name)
        last_steps = (re.split("[/=]", unquote(url).rstrip("/"))[-1] for url in urls)
        return bool(name) and name in map(letters, [*link_texts, *last_steps])

    def _add_tabs(self, key: str, content: Content, dropped: Container[int]) -> None:
        pages, subjects = self._directory.pages, self._subjects
        name, subject = pages[key].name, subjects.get(key)
        for link in content.links:
            if (subject or (link.block in dropped and len(link.text) <= _MAX_TAB)) and (to := self._resolve(link.url)):
                if pages[to].name == subject:
                    self._ways_back.add((to, key))
                elif subjects.get(to) == name and name not in link.text and says_something(link.text):
                    self._tabs.add((key, to))

    def _add_if_bare(self, key: str, content: Content, dropped: Container[int]) -> None:
        pages, links = self._directory.pages, [link for link in content.links if link.block >= 0]
        links = [link for link in links if link.block not in dropped]
        if len(links) != 1 or not (target := self._resolve(links[0].url)) or not pages[target].is_html:
            return
        own = [block for n, block in enumerate(content.blocks) if n not in dropped and block.kind != "h1"]
        rest = " ".join(block.text for block in own).replace(links[0].text, "")
        is_bare = len(rest) <= MAX_STUB and not any(map(str.isdigit, rest))
        is_renamed = target != key and letters(pages[key].name) not in letters(pages[target].declared)
        if is_bare and is_renamed and self._directory.is_name(links[0].text, target):
            self._bare[key] = target
