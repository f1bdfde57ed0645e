"""What a document says about itself, less what its authoring program said in the author's place."""

import re
from datetime import datetime
from urllib.parse import unquote

from catalog.content import Content
from pipelines.extractors.blocks import clean

TITLE_CHARACTERS = 300
SUMMARY_CHARACTERS = 2000

_JUNK_TITLE = re.compile(
    r"""
      microsoft\ (?:office\ )?(?:word|powerpoint|excel|visio|publisher|outlook)(?:\ -\ .*|\ document)?
    | .*\S\.(?:do[ct][xm]?|xls[xmb]?|pp[ts][xm]?|od[tspg]|pdf|rtf|indd|qx[dp]|pmd|p65|cdr|psd|dvi|eps|wpd|dwg|vsdx?
        |ind[bt]|idml|qxt|sla|afpub|pm[3-7]|wps|xps|odg|mif|tmp|prn|tiff?|jpe?g|png)(?:\ \(.*\)|\ \[.*\])?
    | \S+\.(?:txt|csv|html?|pub|ai|fm|tex|ps)  # With spaces it may be a real title: "Writing a robots.txt".
    | .+[_:]layout\ \d+(?:\.qx[dp].*)?  # QuarkXPress adds the name of the layout to that of the file.
    | (?:[a-z]:\\|\\\\|file:|https?://|/(?:home|users|tmp|var)/).*
    | \(?(?:untitled|unnamed|unknown|unspecified|anonymous|none|null|no\ (?:slide\ )?title|title|default|blank|normal
        |unbenannt|ohne\ titel|sans\ titre|sin\ título|senza\ titolo|sem\ título|naamloos|без\ названия|無題|无标题
        |(?:new\ |blank\ )?(?:do[ck]umento?|presentation)|doc|book|workbook|sheet|mappe|classeur|libro|layout|print
        |slide|folie|diapositiv[ea]|dia|слайд|スライド|幻灯片|image|img|scan|scanned\ (?:document|image)
      )(?:\ (?:document|presentation|spreadsheet|title))?[-_ ]*\d*\)?
    | (?:(?:pr[eéä]sent|apresent|prezent|презентац)\w+\ (?:d[eio]\ |standard\ di\ )?)?
        powerpoint(?:[- ](?:pr[eéä]sent\w+|プレゼンテーション|演示文稿))?
    | (?:click\ to\ (?:add|edit)|(?:insert|enter|type)\ (?:the\ |your\ )?(?:document\ )?title\b).*
    | \[(?:document\ )?title\] | \[type\ .*\]
    | \{?[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\}? | [a-z_]{0,12}[\d_-]{8,}
    """,
    re.I | re.X,
)
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_].*)?")
_NO_LANGUAGE = {"und", "zxx", "mul", "mis"}


def tidy(content: Content) -> None:
    content.title = title(content.title)
    content.description = clean(content.description[:SUMMARY_CHARACTERS])
    content.keywords = clean(content.keywords[:SUMMARY_CHARACTERS])
    content.language = language(content.language)
    content.date = date(content.date)


def title(declared: str) -> str:
    """Empty for junk: a file's name or path, a placeholder, a scanner's serial number, undecodable bytes."""
    text = clean(declared[:TITLE_CHARACTERS])
    readable = any(map(str.isalnum, text)) and "\ufffd" not in text
    return text if readable and not _JUNK_TITLE.fullmatch(text) else ""


def file_name(declared: str) -> str:
    """Servers also send a whole path, or percent signs where the standard has none."""
    return clean(unquote(declared)).replace("\\", "/").rpartition("/")[2][:TITLE_CHARACTERS]


def language(tag: str) -> str:
    found = _LANGUAGE.fullmatch(clean(tag).lower())
    return found[1] if found and found[1] not in _NO_LANGUAGE else ""


def date(declared: str) -> str:
    """An ISO 8601 date, or empty. Programs write the start of their calendar for a date that was never set."""
    declared = declared.strip()
    if re.fullmatch(r"\d{4}(-\d\d)?", declared):
        declared = f"{declared}-01-01"[:10]
    try:
        moment = datetime.fromisoformat(declared)
    except ValueError:
        return ""
    if moment.year <= 1601 or moment.date().isoformat() in ("1899-12-30", "1904-01-01", "1970-01-01", "1980-01-01"):
        return ""
    return moment.date().isoformat() if len(declared) <= 10 else moment.isoformat(timespec="seconds")
