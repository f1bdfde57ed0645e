"""One pass over a page's tree, without recursion."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from catalog.content import Link
from pipelines.extractors.html import elements
from pipelines.extractors.html.containers import Container
from pipelines.extractors.html.jumps import is_script
from pipelines.extractors.html.steering import Steering
from pipelines.extractors.html.visibility import Attributes, Visibility, class_hides, class_matters, is_styled_as_block
from pipelines.extractors.html.writer import MAX_LINK_TEXT, ROW_START, Writer, tidy
from pipelines.extractors.typography import LOWERED, RAISED

IGNORE_ATTRIBUTE = "data-siteseek-ignore"
_NO_SNIPPET = "data-nosnippet"
_MAY_SILENCE = frozenset({"hidden", "style", IGNORE_ATTRIBUTE})
# The text of such a link is a fact to be found, not the name of another page.
_CONTACT_SCHEMES = ("mailto:", "tel:")

# What to do when an element ends.
_BLOCK, _LINK, _BOX, _RAISE, _TERM, _MASK, _SILENCE, _INCLUSION = (1 << n for n in range(8))
# Those flags, the container and the kind to go back to, and the run at which the element began.
_Ending = tuple[int, Container, str, int]
_PARAGRAPH_END: _Ending = (_BLOCK, Container(), "", 0)
_LINK_END: _Ending = (_LINK, Container(), "", 0)
# The endings of the elements that change nothing else, unless an attribute says so.
_SIMPLE = dict.fromkeys(elements.PLAIN) | dict.fromkeys(("p", "li", "dd"), _PARAGRAPH_END)
_SIMPLE_BLOCKS = elements.BLOCKS - {"dialog", "body"}
# With none of these attributes, and no class that matters, an element is what its tag says.
_TELLING_OF_BLOCKS = _MAY_SILENCE | {"itemprop", "property", "onclick", "data-href", _NO_SNIPPET}
_TELLING = _TELLING_OF_BLOCKS | {"id", "name", "role"}


class Walk:
    def __init__(self, tree: LexborHTMLParser, steering: Steering) -> None:
        self.writer = Writer()
        self.declarations: list[LexborNode] = []
        self.labelled: list[LexborNode] = []  # the elements that may mark up a date
        self.controls: list[tuple[LexborNode, bool]] = []  # those that may lead on, and whether their text is shown
        self.base = ""
        self._tree = tree
        self._steering = steering
        self._has_selectors = bool(steering.included or steering.excluded)
        self._visibility = Visibility(tree)
        self._container = Container()
        self._silenced = 0  # how many open elements hide their text
        self._included = 0  # how many open elements match an include selector
        self._reading = steering.allows_text(False)
        self._row_starts = False
        self._in_term = False

    def run(self) -> None:
        """This loop meets every node of every page, so it handles the commonest ones in place."""
        runs, end_block, closed = self.writer.runs, self.writer.end_block, elements.CLOSED
        simple, blocks = ({}, frozenset[str]()) if self._has_selectors else (_SIMPLE, _SIMPLE_BLOCKS)
        root = self._tree.root
        node = root.parent.first_child if root and root.parent else None
        open_elements: list[tuple[LexborNode, _Ending | None]] = []
        while True:
            while node is not None:
                if (text := node.text_content) is not None:
                    if self._reading and (runs or not text.isspace()):
                        runs.append(text)
                elif (tag := node.tag or "-") in closed:
                    self._meet_closed(node, tag)
                else:
                    attributes = node.attributes
                    if tag in simple and self._reading and (not attributes or _means_nothing(tag, attributes)):
                        ending = simple[tag]
                        if ending and runs:
                            end_block()
                    elif not self._reading or ("class" in attributes and class_hides(attributes["class"] or "")):
                        ending = self._open(node, tag, attributes)
                    elif tag == "a" and simple and _TELLING.isdisjoint(attributes):
                        ending = _LINK_END if self._open_link(node, attributes) else None
                    elif tag in blocks and _TELLING_OF_BLOCKS.isdisjoint(attributes):
                        ending = (_BLOCK, self._container, self.writer.kind, 0)
                        self._open_block(node, tag, attributes)
                        if "id" in attributes and (name := attributes["id"]):
                            self.writer.add_id(name)
                    else:
                        ending = self._open(node, tag, attributes)
                    open_elements.append((node, ending))
                    node = node.first_child
                    continue
                node = node.next
            if not open_elements:
                return end_block()
            node, ending = open_elements.pop()
            node = node.next
            if ending is _PARAGRAPH_END:
                if runs:
                    end_block()
            elif ending is _LINK_END:
                self._close_link(node)
            elif ending is not None:
                self._close(ending, node)

    def _open(self, node: LexborNode, tag: str, attributes: Attributes) -> _Ending | None:
        writer = self.writer
        container, kind, flags = self._container, writer.kind, 0
        if tag in elements.DATES or "itemprop" in attributes or "property" in attributes:
            self.labelled.append(node)
        if (
            tag in elements.SILENT
            or tag == "dialog"
            or self._has_selectors
            or (attributes and _may_silence(attributes))
        ):
            flags = self._steer(node, tag, attributes)
        if not self._silenced and (tag in elements.BLOCKS or "-" in tag or attributes.get("role") == "heading"):
            flags |= _BLOCK
            self._open_block(node, tag, attributes)
        elif tag == "a":
            if (name := attributes.get("name")) and self._reading:
                writer.add_id(name)
            if self._open_link(node, attributes):
                flags |= _LINK
        elif tag in elements.BOXES or (tag == "sup" and node.first_child and node.first_child.tag == "a"):
            flags |= _BOX
            writer.runs.append(" ")
        elif tag == "object":
            self._add_embed(tag, attributes)
        elif (tag == "dfn" or attributes.get("role") == "term") and kind == "text" and not self._in_term:
            flags |= _TERM
            self._in_term = True
        elif attributes and self._reading and is_styled_as_block(attributes):
            flags |= _BOX
            writer.runs.append(" ")
        elif tag == "sup" or (attributes and "super" in (attributes.get("style") or "")):
            flags |= _RAISE
        if (name := attributes.get("id")) and self._reading and tag not in ("html", "body"):
            writer.add_id(name)
        if flags & _RAISE:
            writer.runs.append(RAISED)
        if _NO_SNIPPET in attributes:
            flags |= _MASK
            writer.open_mask()
        if "onclick" in attributes or "data-href" in attributes:
            self._add_control(node)
        return (flags, container, kind, len(writer.runs)) if flags else None

    def _steer(self, node: LexborNode, tag: str, attributes: Attributes) -> int:
        flags = 0
        if (
            tag in elements.SILENT
            or IGNORE_ATTRIBUTE in attributes
            or node.mem_id in self._steering.excluded
            or self._visibility.hides(node, tag, attributes)
        ):
            flags = _SILENCE
            self._silenced += 1
            if tag in elements.BLOCKS:
                self.writer.runs.append(" ")
        elif node.mem_id in self._steering.included:
            flags = _INCLUSION
            self._included += 1
        self._update_reading()
        return flags

    def _open_block(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        writer = self.writer
        if writer.runs:
            writer.end_block()
        if self._container.is_last:
            if tag == "tr":
                self._row_starts = True
            elif self._row_starts and tag in ("td", "th"):
                self._row_starts = False
                if tag == "td" or attributes.get("scope") == "row":
                    writer.kind = ROW_START
        elif tag in elements.CONTAINERS or "-" in tag:
            self._container = self._container.enter(node, tag, attributes)
            writer.container = self._container.path
        if tag in elements.KINDS:
            writer.kind = elements.KINDS[tag]
        elif attributes.get("role") == "heading":
            writer.kind = elements.KINDS.get(f"h{attributes.get('aria-level')}", "h2")

    def _open_link(self, node: LexborNode, attributes: Attributes) -> bool:
        if "href" not in attributes or (address := attributes["href"] or "").startswith(_CONTACT_SCHEMES):
            return False
        if address[10:11] == ":" and is_script(address) and "onclick" not in attributes:
            self._add_control(node)
        link = Link(address, nofollow=_is_nofollow(attributes)) if "rel" in attributes else Link(address)
        # A link within the page only marks its text as link text.
        self.writer.open_link(link, address[:1] != "#" or address[1:2] in ("/", "!") or bool(self.base))
        return True

    def _close_link(self, following: LexborNode | None) -> None:
        self.writer.close_link()
        # Links that touch are set apart by a style sheet.
        if following is not None and following.tag == "a":
            self.writer.runs.append(" ")

    def _add_control(self, node: LexborNode) -> None:
        self.controls.append(
            (node, self._reading and not self.writer.is_masking and _NO_SNIPPET not in node.attributes)
        )

    def _add_embed(self, tag: str, attributes: Attributes) -> None:
        if address := attributes.get(elements.EMBEDS[tag]):
            self.writer.links.append(Link(address, kind="frame"))

    def _close(self, ending: _Ending, following: LexborNode | None) -> None:
        flags, container, kind, first_run = ending
        writer = self.writer
        if flags & _BLOCK:
            if writer.runs:
                writer.end_block()
            self._container, writer.container = container, container.path
            if kind != ROW_START:
                writer.kind = kind
            elif writer.kind != ROW_START:
                writer.kind = "text"
        elif flags & _LINK:
            self._close_link(following)
        elif flags & _BOX:
            writer.runs.append(" ")
        elif flags & _RAISE:
            writer.runs.append(LOWERED)
        elif flags & _TERM:
            self._in_term = False
            writer.add_aside("".join(writer.runs[first_run:]), "term")
        if flags & _MASK:
            writer.close_mask()
        if flags >= _SILENCE:
            self._silenced -= bool(flags & _SILENCE)
            self._included -= bool(flags & _INCLUSION)
            self._update_reading()

    def _meet_closed(self, node: LexborNode, tag: str) -> None:
        """A comment, or an element whose insides are not read."""
        if tag == "-comment" and self._steering.has_markers:
            self._steering.meet_comment(node.comment_content or "")
            self._update_reading()
            self.writer.runs.append("" if self._reading else " ")
        elif tag == "br" and self._reading:
            self._break_line()
        elif tag == "img":
            self._meet_image(node)
        elif tag in elements.DECLARATIONS:
            self.declarations.append(node)
        elif tag in elements.EMBEDS:
            self._add_embed(tag, node.attributes)
        elif tag == "area" and "href" in (attributes := node.attributes):
            text = tidy(attributes.get("alt") or "")[:MAX_LINK_TEXT] if self._reading else ""
            self.writer.links.append(Link(attributes["href"] or "", text, nofollow=_is_nofollow(attributes)))
        elif tag == "base":
            self.base = self.base or node.attributes.get("href") or ""
        elif tag in ("input", "select", "textarea"):
            if self.writer.runs:
                self.writer.runs.append(" ")
            if tag == "select" or "onclick" in node.attributes:
                self._add_control(node)

    def _break_line(self) -> None:
        """Two breaks in a row end a paragraph. In a footer one does, so that a page's date stays out of the address."""
        if not (runs := self.writer.runs):
            return
        is_second = runs[-1] == "\v" or (runs[-1].isspace() and runs[-2:-1] == ["\v"])
        if is_second or "footer" in self.writer.container.lower():
            self.writer.end_block()
        else:
            runs.append("\v")

    def _meet_image(self, node: LexborNode) -> None:
        attributes = node.attributes
        if "onclick" in attributes:
            self._add_control(node)
        flags = self._steer(node, "img", attributes)
        if _NO_SNIPPET in attributes:
            flags |= _MASK
            self.writer.open_mask()
        if self._reading:
            self.writer.add_aside(attributes.get("alt") or "", "alt")
        self._close((flags, self._container, "", 0), None)

    def _update_reading(self) -> None:
        self._reading = not self._silenced and self._steering.allows_text(self._included > 0)


def _means_nothing(tag: str, attributes: Attributes) -> bool:
    """Most classes matter only on a paragraph, where they may name a footer."""
    if tag == "p" or len(attributes) > 1:
        return False
    return "class" in attributes and not class_matters(attributes["class"] or "")


def _is_nofollow(attributes: Attributes) -> bool:
    return "nofollow" in (attributes.get("rel") or "").lower()


def _may_silence(attributes: Attributes) -> bool:
    return not _MAY_SILENCE.isdisjoint(attributes) or class_hides(attributes.get("class") or "")
