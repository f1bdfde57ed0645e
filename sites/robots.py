"""What a site tells robots: robots.txt (RFC 9309), robots meta tags and X-Robots-Tag."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import quote

from protego import Protego
from w3lib.encoding import read_bom

AGENT = "siteseek"
MAX_BYTES = 512 * 1024

_RULE = re.compile(r"\s*(dis\w+|diasllow|allow)\b[\s:]*([^#]*)", re.IGNORECASE)
_AGENT_LINE = re.compile(r"\s*user[- ]?agent[\s:]+(\*?[\w-]+|\*)", re.IGNORECASE)
_OTHER_KNOWN_LINE = re.compile(r"\s*(?:user[- ]?agent|crawl[- ]delay|site-?maps?)\b", re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n")
_NO_LINE_END = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")  # though Python, and so Protego, takes them for one
_QUERY = re.compile(r"[?&=].*")
_FOR_AGENT = re.compile(r"\s*([^\s;:]*)\s*:")
_WITH_A_VALUE = re.compile(r"(?:max-(?:snippet|image-preview|video-preview)|unavailable[_-]after)\s*[:=]\s*[^\s,;]*")
_MAX_SNIPPET = re.compile(r"max-snippet\s*[:=]\s*(\d{1,9})(?!\d)")  # -1 sets no limit
_UNAVAILABLE = re.compile(r"unavailable[_-]after\s*[:=](?=(.{1,80}))", re.DOTALL)


class RobotsTxt:
    def __init__(self, body: bytes = b"") -> None:
        if len(body) > MAX_BYTES:
            last_end = max(body.rfind(end, 0, MAX_BYTES) for end in (b"\r", b"\n"))
            body = body[: last_end + 1]  # half a rule would match more than the whole
        self.body = body
        text = body.decode(read_bom(body)[0] or "utf-8", "replace").lstrip("\ufeff")
        self._written = _LINE_END.split(text)
        self._lines = list(map(_for_protego, self._written))
        self._rules = Protego.parse("\n".join(self._lines))

    @property
    def crawl_delay(self) -> float:
        return self._rules.crawl_delay(AGENT) or 0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(_with_plain_slashes(url.partition("#")[0]), AGENT)

    def deciding_line(self, url: str) -> tuple[int, str] | None:
        """The number and text of the line that disallows a URL: the longest that would do so as the only rule."""
        if self.allows(url):
            return None
        lines, url = self._lines, _with_plain_slashes(url)
        rules = {number: rule[2].strip() for number, line in enumerate(lines) if (rule := _RULE.match(line))}
        for number in sorted(rules, key=lambda number: -len(rules[number])):
            if Protego.parse(f"User-agent: *\n{lines[number]}").can_fetch(url, AGENT):
                continue
            alone = ("Allow:" if other in rules and other != number else line for other, line in enumerate(lines))
            if not Protego.parse("\n".join(alone)).can_fetch(url, AGENT):
                return number + 1, self._written[number].strip()
        return None


def _for_protego(line: str) -> str:
    """The line, changed where Protego would read it otherwise than the RFC does."""
    line = _NO_LINE_END.sub(lambda character: quote(character[0]), line.strip())
    if agent := _AGENT_LINE.match(line):  # Protego would take "Site" for us, and "Siteseek/1.0" for another
        token = agent[1].lower().lstrip("*") or "*"
        return f"User-agent: {token if token in (AGENT, '*') else 'other'}"
    if _RULE.match(line):
        return _with_plain_slashes(line)
    return line if _OTHER_KNOWN_LINE.match(line) else ""  # an unknown record must not end a group


def _with_plain_slashes(text: str) -> str:
    """In a query, a slash and its escape are the same."""
    if "%2" not in text:
        return text
    return _QUERY.sub(lambda query: query[0].replace("%2F", "/").replace("%2f", "/"), text)


def forbidding(directive: str, values: Iterable[str]) -> str | None:
    """The first of these meta tag contents or header values that gives us `directive` (noindex or nofollow)."""
    return next((value for value in values if {directive, "none"} & _plain_directives(_ours(value))), None)


def max_snippet(values: Iterable[str]) -> int | None:
    """How many characters of the page may be shown, if it sets a limit. The strictest directive counts."""
    given = list(map(_ours, values))
    if any("nosnippet" in _plain_directives(each) for each in given):
        return 0
    return min((int(number) for each in given for number in _MAX_SNIPPET.findall(each)), default=None)


def unavailable_after(values: Iterable[str]) -> datetime | None:
    """When the page leaves the results. A time without a zone is in UTC, and a day alone means its start."""
    moments = []
    for rest in (rest for value in values for rest in _UNAVAILABLE.findall(_ours(value))):
        parts = re.split("[,;]", rest.upper())  # a date may hold commas itself
        readings = (moment for end in (1, 2, 3) for moment in _moments(",".join(parts[:end]).strip(" '\"")))
        moments.append(next(readings, None))
    return min(filter(None, moments), default=None)


def _moments(text: str) -> Iterator[datetime]:
    attempts: list[tuple[Callable[[str], datetime], str]] = [
        (datetime.fromisoformat, text),
        (datetime.fromisoformat, text.rpartition(" ")[0]),  # followed by the name of a zone
        (parsedate_to_datetime, text),
        (parsedate_to_datetime, text.replace("-", " ") + " 00:00"),
    ]
    for read, spelling in attempts:
        with contextlib.suppress(ValueError, OverflowError):
            moment = read(spelling)
            if moment.year > 1000:  # publishing systems write year 1 where they have no date
                yield moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)


def _ours(value: str) -> str:
    """The directives that are for us, in small letters. Those after "name:" are for that robot."""
    ours, kept = True, []
    for part in value.lower().split(","):
        if (agent := _FOR_AGENT.match(part)) and not _WITH_A_VALUE.match(agent[0].lstrip()):
            ours, part = agent[1] in (AGENT, "*"), part[agent.end() :]
        if ours:
            kept.append(part)
    return ",".join(kept)


def _plain_directives(text: str) -> set[str]:
    return set(re.split(r"[\s,;]+", _WITH_A_VALUE.sub(" ", text)))
