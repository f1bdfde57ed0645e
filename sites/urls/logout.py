"""Recognise a link that would end the crawler's login, by its URL or by its text."""

import re
from urllib.parse import unquote, urlsplit

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PARTS = re.compile(r"[/?&;=]")
_PROGRAM = re.compile(r"\.(?:[sx]?html?|php\d?|as[phm]x?|jsp?a?|jsf|cfm|cgi|pl|py|do|action|sso|json|view)$", re.I)
# It ends with the verb, so "how-to-log-out" and "sign-off-sheet" are pages like any other.
_IN_URL = re.compile(
    r"(?:[a-z0-9]+ ){0,3}(?<!to )(?:do|user|saml|sso|admin|member|customer|single)?"
    r"(?:(?:log|sign) ?(?:me )?o(?:ut|ff)|end ?session|abmelden|ausloggen|deconnexion|uitloggen|cerrar sesion)"
    r"(?: ?(?:action|all|handler|now|page|servlet|user|\d+))?"
)
_IN_TEXT = re.compile(
    r"(?:click (?:here )?to |not (?:\w+ ){1,3})?(?:log|sign) ?(?:me )?out(?: of(?: \w+){1,3}|(?: \w+){1,2})?"
    r"|(?:log|sign) ?off|end (?:my )?session"
    r"|abmelden|ausloggen|(?:se )?déconne(?:xion|cter)|cerrar (?:la )?sesión|terminar sessão|sair|esci|disconnetti"
    r"|uitloggen|afmelden|wyloguj(?: się)?|logga ut|logg? u[td]|выйти|выход|退出(?:登录)?|注销|登出|ログアウト|로그아웃"
)


def is_logout_url(url: str) -> bool:
    parts = urlsplit(url)
    for part in _PARTS.split(unquote(f"{parts.path}?{parts.query}/{parts.fragment}")):
        words = re.findall(r"[a-z0-9]+", _WORD_START.sub(" ", _PROGRAM.sub("", part[:100])).lower())
        if _IN_URL.fullmatch(" ".join(words)):
            return True
    return False


def is_logout_text(text: str) -> bool:
    return len(text) < 100 and bool(_IN_TEXT.fullmatch(" ".join(re.findall(r"\w+", text.lower()))))
