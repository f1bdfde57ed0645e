"""What a page of a login shows, and what to do there. The owner names values and buttons, and no order."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from sites.settings.members import Login
from sites.urls.logout import is_logout_text
from sites.urls.scope import origin_of, place_of

PROMPT_CHARACTERS = 2000  # a provider's question, such as for consent, is shorter
_TYPED = ("text", "password")
_PRESSED = ("submit", "button", "link")
_DECLINING = re.compile(
    r"(?:cancel|deny|decline|reject|no|don't|do not|not now|back|abort|forgot|abbrechen|ablehnen|nein|zurück"
    r"|annuler|refuser|non|retour|cancelar|rechazar|denegar|volver)\b|取消|拒绝",
    re.IGNORECASE,
)


class Control(msgspec.Struct, frozen=True):
    kind: Literal["text", "password", "select", "checkbox", "radio", "submit", "button", "link"]
    names: tuple[str, ...] = ()  # its name, its id, and the owner's selectors that match it
    labels: tuple[str, ...] = ()
    form: int = -1
    option: str = ""  # a radio button's value
    focused: bool = False

    def is_called(self, name: str) -> bool:
        return name in self.names or _plain(name) in map(_plain, self.labels)


class Screen(msgspec.Struct):
    controls: list[Control] = []
    characters: int = 0
    alert: str = ""
    parsed: bool = False
    url: str = ""

    @property
    def asks_for(self) -> list[str]:
        return [name for each in self.controls if each.kind in _TYPED for name in (*each.names, *each.labels)[:1]]

    @property
    def offers(self) -> list[str]:
        pressed = sorted((each for each in self.controls if each.kind in _PRESSED), key=lambda it: it.kind == "link")
        return [label for each in pressed for label in each.labels[:1]]


@dataclass
class Move:
    """Controls are given by their place in the screen's list."""

    fill: dict[int, str] = field(default_factory=dict)  # with the value of this key of `fields` or `secrets`
    press: int | None = None


class Player:
    """Each secret is typed once, since a second try might lock the account."""

    def __init__(self, login: Login, home: set[str], sent: set[str]) -> None:
        """`home` has the site's own origins. `sent` has the keys that a plain form has sent already."""
        self._login, self._home, self.sent = login, home, sent
        self._wanted = [*login.secrets, *login.fields]
        self._pressed: set[tuple[object, ...]] = set()

    @property
    def has_sent_all(self) -> bool:
        return self.sent >= set(self._login.secrets or self._login.fields)

    def next_move(self, screen: Screen) -> Move | None:
        fill = self._fields(screen)
        sender = self.sender(screen, screen.controls[min(fill)].form) if fill else None
        if (named := self._named(screen, but=sender)) is not None:
            return Move(press=named)
        if not fill:
            return None if (answer := self._answer(screen)) is None else Move(press=answer)
        self.sent.update(fill.values())
        return Move(fill)

    def sender(self, screen: Screen, form: int) -> int | None:
        """What sends this form. None for the Enter key."""
        if (submit := _default(screen, form)) is not None:
            return submit
        buttons = ((at, each) for at, each in enumerate(screen.controls) if each.kind in _PRESSED)
        return next((at for at, each in buttons if self._is_named(each)), None)

    def is_refused(self, screen: Screen) -> bool:
        """Whether it asks again for what was sent."""
        keys = self.sent & self._login.secrets.keys() or self.sent
        return any(each.kind in _TYPED and each.is_called(key) for each in screen.controls for key in keys)

    def has_arrived(self, screen: Screen) -> bool:
        """A page that says only "Signing you in" may yet move on."""
        is_full = screen.characters > 400 or sum(each.kind == "link" for each in screen.controls) > 1
        return self.has_sent_all and origin_of(screen.url) in self._home and is_full and not self.is_refused(screen)

    def _fields(self, screen: Screen) -> dict[int, str]:
        """Of the form that has the most of what is wanted, and asks for the least else."""
        forms: defaultdict[int, dict[int, str]] = defaultdict(dict)
        for key in self._wanted:
            for at, each in enumerate(screen.controls):
                fits = each.kind != "radio" or each.option == self._login.fields.get(key)
                if each.kind not in _PRESSED and each.is_called(key) and fits and key not in forms[each.form].values():
                    forms[each.form].setdefault(at, key)

        def left_out(form: int) -> list[str]:
            others = (each for at, each in enumerate(screen.controls) if each.form == form and at not in forms[form])
            return [each.kind for each in others if each.kind in _TYPED]

        spent = self.sent & self._login.secrets.keys()
        usable = [
            form
            for form, fill in forms.items()
            if {*fill.values()} - self.sent and spent.isdisjoint(fill.values()) and "password" not in left_out(form)
        ]
        return forms[min(usable, key=lambda form: (-len(forms[form]), len(left_out(form))))] if usable else {}

    def _is_named(self, control: Control) -> bool:
        return control.kind not in _TYPED and any(map(control.is_called, self._login.click))

    def _named(self, screen: Screen, but: int | None) -> int | None:
        """Never the button that would send a refused password again."""
        if self.sent & self._login.secrets.keys() and self.is_refused(screen):
            return None
        named = (at for at, each in enumerate(screen.controls) if self._is_named(each) and at != but)
        in_order = sorted(named, key=lambda at: screen.controls[at].kind in _PRESSED)  # tick first, then send
        return next((at for at in in_order if self._is_new(screen, at)), None)

    def _answer(self, screen: Screen) -> int | None:
        """To a provider's "Allow?" or "Stay signed in?". On the site itself, a button might change data."""
        forms = {each.form for each in screen.controls if each.kind == "submit" and not _declines(each)}
        is_question = len(forms) == 1 and not screen.asks_for and screen.characters < PROMPT_CHARACTERS
        if not (self.sent and is_question) or origin_of(screen.url) in self._home:
            return None
        at = _default(screen, forms.pop())
        return at if at is not None and self._is_new(screen, at) else None

    def _is_new(self, screen: Screen, at: int) -> bool:
        control, count = screen.controls[at], len(self._pressed)
        self._pressed.add((place_of(screen.url), control.names, control.labels, *screen.asks_for))
        return len(self._pressed) > count


def _default(screen: Screen, form: int) -> int | None:
    """The button that has the focus, or else the first after the form's last field."""
    own = [(at, each) for at, each in enumerate(screen.controls) if each.form == form]
    last_field = max((at for at, each in own if each.kind in _TYPED), default=-1)
    buttons = [(not each.focused, at < last_field, at) for at, each in own if each.kind == "submit"]
    return next((at for *_, at in sorted(buttons) if not _declines(screen.controls[at])), None)


def _declines(control: Control) -> bool:
    return any(_DECLINING.match(label) or is_logout_text(label) for label in control.labels)


def _plain(label: str) -> str:
    return " ".join(label.casefold().split()).strip(" *:")
