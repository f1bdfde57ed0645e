"""What the words and the class names around a date say that it is."""

import enum
import functools
import re
from datetime import UTC, date, datetime, timedelta

FIRST_YEAR = 1900


class Role(enum.Enum):
    CHANGED = enum.auto()
    PUBLISHED = enum.auto()
    UNLABELLED = enum.auto()


_CHANGED = (
    r"updated?|modified|edited|revised|reviewed|(?<=last )changed?|modification|revision|stand(?=:| \d| vom)"
    r"|aktualisier\w+|geändert|bearbeitet|änderung|mise?s? à jour|modifi[ée]\w*|actuali[zst]\w+|atualiza\w+"
    r"|modifica\w*|editad\w|aggiorna\w+|bijgewerkt|gewijzigd|bewerkt|wijziging|uppdaterad\w*|ändrad\w*|opdateret"
    r"|oppdatert|endret|ændret|päivitetty|muokattu|muutettu|\w*aktualiz\w+|edytowano|\w*modyfik\w+|upraveno|frissít\w+"
    r"|módosít\w+|güncelle\w+|обновл\w+|измен[её]н\w*|отредактирован\w*|оновлен\w+|ενημ[εέ]ρ[ωώ]\w+|diperbarui"
    r"|cập nhật|تحديث|تعديل|به.?روز\w*|עודכן|עדכון"
)
_PUBLISHED = (
    r"published|posted|written|created|issued|publication|veröffentlich\w+|erstellt|geschrieben|publiée?|postée?"
    r"|publica\w+|pubblica\w+|gepubliceerd|geplaatst|publicera\w+|publisert|udgivet|julkaistu|opublikowan\w+|publikacji"
    r"|publikov\w+|zveřejněno|közzétéve|yayı[nm]\w*|опубликован\w*|публикации|опублікован\w*|δημοσ[ιί]ε\w+"
    r"|diterbitkan|ngày đăng|نشر|النشر|انتشار|פורסם"
)
_CUE = re.compile(
    rf"(?P<changed>\b(?:{_CHANGED})\b|更新|修改|编辑|編輯|수정|업데이트|แก้ไข|ปรับปรุง|अपडेट)"
    rf"|\b(?:{_PUBLISHED})\b|公開|投稿|掲載|发布|發[佈布]|发表|게시|작성|등록일|เผยแพร่|प्रकाशित"
)
_LAST = re.compile(
    r"\b(?:last|zuletzt|letzte\w?|derni[eè]re?|[úu]ltim[ao]|laatste?|senast\w?|sidst|sist|viimeksi|ostatni\w|naposledy"
    r"|poslední|utolsó|utoljára|son|последн\w+|востаннє|останн\w+|τελευταία|terakhir|آخر|آخرین|לאחרונה)\b"
    r"|最終|最后|最後|마지막|최종|ล่าสุด"
)
_LEADS = ("date of ", "date de ", "fecha de ", "data de ", "data di ", "entry was ", "page was ")
_BREAK = re.compile(r"[|·•—–©]|(?<=[^\W\d]{4})\. |\d{4}")
_WORD = re.compile(r"[^\W\d_]+")

_CHANGED_NAME = re.compile(r"modified|updated|last[-_]?(?:mod|update|edit|change)|revision[-_]date")
_PUBLISHED_NAME = re.compile(
    r"(?<!un)published|pubdate|posted|created|issued|submitted|(?:post|entry|article|news|publish|publication)[-_]*date"
)
FOREIGN_NAME = re.compile(
    r"comment|(?<![a-z])(?:reviews?|repl(?:y|ies)|events?|vevent|related|recent|latest|teasers?|calendar|clock|today"
    r"|aside|nav|sidebar)(?![a-z])"
)


def role_of_names(names: str) -> Role | None:
    """From classes, ids and properties in small letters. These are English on the sites of any language."""
    return Role.CHANGED if _CHANGED_NAME.search(names) else Role.PUBLISHED if _PUBLISHED_NAME.search(names) else None


@functools.lru_cache(maxsize=256)  # A footer is the same on many pages.
def labels(text: str) -> tuple[tuple[Role, int], ...]:
    """The words that label a date, with the position of each. "The law was published on" is prose, and no label."""
    text, found = text.lower(), []
    for cue in _CUE.finditer(text):
        lead = _BREAK.split(text[: cue.start()])[-1]
        is_last_change = cue["changed"] and _LAST.search(text, max(cue.start() - 50, 0), cue.end() + 20)
        if is_last_change or len(_WORD.findall(lead)) <= 1 or lead.endswith(_LEADS):
            found.append((Role.CHANGED if cue["changed"] else Role.PUBLISHED, cue.start()))
    return tuple(found)


def has_come(day: date) -> bool:
    """It may be tomorrow where the page was written."""
    return day.year >= FIRST_YEAR and day <= today() + timedelta(days=1)


def today() -> date:
    return datetime.now(UTC).date()


def agreed(found: list[tuple[Role, str]]) -> dict[Role, str]:
    """The date of each role, unless there are several: then the page lists things, and none of the dates is its own."""
    days = {role: {value[:10] for other, value in found if other is role} for role in Role}
    return {role: value for role, value in reversed(found) if len(days[role]) == 1}
