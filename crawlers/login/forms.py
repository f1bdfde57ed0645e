"""The forms of a page, with the values that a browser would send."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from scrapy.http import Response
from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from crawlers.frontier.visits import header
from pipelines.extractors.base import ExtractionError
from pipelines.extractors.html.nesting import check_nesting
from sites.urls.links import absolute

MAX_BYTES = 2 * 2**20  # no login page is longer
RELAY_CHARACTERS = 300  # enough to ask a visitor without JavaScript to press the button


@dataclass
class Form:
    action: str  # empty if it is no web address
    is_bare: bool = False  # it names neither an action nor a method, as when a script sends it
    values: list[tuple[str, str]] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    typed: list[str] = field(default_factory=list)  # the fields that a person fills in
    passwords: int = 0
    buttons: list[tuple[str, str]] = field(default_factory=list)  # those after the last password

    def filled(self, given: dict[str, str]) -> list[tuple[str, str]]:
        """The button is the one that `given` names, or else the first after the password."""
        button = [] if any(name in given for name, _ in self.buttons) else self.buttons[:1]
        return [
            *((name, value) for name, value in (*self.values, *button) if name and name not in given),
            *given.items(),
        ]


class Page:
    def __init__(self, response: Response) -> None:
        self.url, self.size = response.url, len(response.body)
        self.encoding, markup = html_to_unicode(header(response, "Content-Type"), response.body[:MAX_BYTES])
        try:
            check_nesting(markup)
        except ExtractionError:
            markup = ""
        self._submits = ".submit(" in markup
        tree = LexborHTMLParser(markup)
        tree.strip_tags(["script", "style", "template"])
        self.title = title.text().strip() if (title := tree.css_first("title")) else ""
        self.characters = len("".join(tree.body.text().split())) if tree.body else 0
        self.links = [link.attributes.get("href") or "" for link in tree.css("a[href]")]
        self.forms = self._read_forms(tree)

    @property
    def relay_form(self) -> Form | None:
        """A form of hidden fields that the page sends by itself, as SAML carries its messages."""
        if self._submits and self.characters < RELAY_CHARACTERS:
            return next((form for form in self.forms if form.values and not form.typed), None)
        return None

    def _read_forms(self, tree: LexborHTMLParser) -> list[Form]:
        declared = tree.css_first("base[href]")
        base = (declared and absolute(self.url, declared.attributes.get("href") or "")) or self.url
        forms: dict[LexborNode, Form] = {}
        for node in tree.css("form"):
            action = (node.attributes.get("action") or "").strip()
            is_bare = action in ("", "#") and "method" not in node.attributes
            forms[node] = Form((absolute(base, action) or "") if action else self.url, is_bare)
        by_id = {node.id: form for node, form in forms.items()}
        latest = None
        for node in tree.css("form, input, select, textarea, button"):
            if node.tag == "form":
                latest = forms[node]
            # A form that opens inside a table is parsed as empty, and still owns the fields that follow it.
            elif form := by_id.get(owner) if (owner := node.attributes.get("form")) else latest:
                _add_control(form, node)
        return list(forms.values())


def _add_control(form: Form, node: LexborNode) -> None:
    attributes = node.attributes
    name, value = attributes.get("name") or "", attributes.get("value") or ""
    kind = (attributes.get("type") or {"input": "text", "button": "submit"}.get(node.tag or "", "")).lower()
    form.names.add(name)
    if kind == "password":
        form.passwords += 1
        form.buttons.clear()
    if kind in ("password", "text", "email", "tel", "number"):
        form.typed.append(name)
    if kind == "submit":  # often disabled until something is typed
        form.buttons.append((name, value))
    elif kind == "image":
        form.buttons.append((f"{name}.x" if name else "", "1"))
    elif "disabled" not in attributes:
        form.values += [(name, each) for each in _values(node, kind, value)]


def _values(node: LexborNode, kind: str, value: str) -> Iterator[str]:
    if node.tag == "select":
        for option in node.css("option[selected]") or node.css("option")[:1]:
            yield (option.attributes["value"] or "") if "value" in option.attributes else option.text().strip()
    elif node.tag == "textarea":
        yield node.text()
    elif kind in ("checkbox", "radio"):
        if "checked" in node.attributes:
            yield value or "on"
    elif kind not in ("button", "reset", "file"):
        yield value
