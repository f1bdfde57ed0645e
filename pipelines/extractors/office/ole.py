"""The compound file that holds a doc, xls or ppt file, or any Office file that is encrypted."""

import io
from datetime import UTC, datetime

import olefile

from catalog.content import Content
from pipelines.extractors.base import Locked
from pipelines.extractors.office.code_pages import codec

NEEDS_PASSWORD = "It is an Office file that needs a password. Publish a copy without one to have it searched."

# A file that is only protected against changes is encrypted with the default password of [MS-OFFCRYPTO],
# and opens for anyone without a prompt.
EXCEL_PASSWORD = "VelvetSweatshop"
POWERPOINT_PASSWORD = "/01Hannes Ruescher/01"

_SUMMARY = "\x05SummaryInformation"
_CODE_PAGE, _TITLE, _SUBJECT, _KEYWORDS, _COMMENTS, _CREATED, _SAVED = 1, 2, 3, 5, 6, 12, 13


def stream(body: bytes, *names: str) -> bytes:
    """The first of these streams that the file has. A damaged file has none, and office-oxide gives the reason."""
    try:
        with olefile.OleFileIO(io.BytesIO(body)) as container:
            return next((container.openstream(name).read() for name in names if container.exists(name)), b"")
    except (OSError, ValueError, IndexError):
        return b""


def unlock(body: bytes, default_password: str) -> bytes:
    import msoffcrypto

    plain = io.BytesIO()
    try:
        file = msoffcrypto.OfficeFile(io.BytesIO(body))
        file.load_key(password=default_password)
        file.decrypt(plain)
    except MemoryError:
        raise
    except Exception:  # Each scheme has its own way to say that the password is wrong.
        raise Locked(NEEDS_PASSWORD) from None
    return plain.getvalue()


def describe(content: Content, body: bytes) -> Content:
    """Fill in the properties. office-oxide would pass off a heading or a sheet's name as the title."""
    try:
        with olefile.OleFileIO(io.BytesIO(body)) as container:
            properties = container.getproperties(_SUMMARY, convert_time=True)
    except (OSError, ValueError, IndexError):
        return content
    code_page = properties.get(_CODE_PAGE)
    encoding = codec(code_page & 0xFFFF if isinstance(code_page, int) else 1252)

    def text(key: int) -> str:
        value = properties.get(key)
        return (
            value.decode(encoding, "replace") if isinstance(value, bytes) else value if isinstance(value, str) else ""
        )

    content.title, content.keywords = text(_TITLE), text(_KEYWORDS)
    content.description = text(_COMMENTS) or text(_SUBJECT)
    moments = [moment for key in (_CREATED, _SAVED) if isinstance(moment := properties.get(key), datetime)]
    content.date = max(moments).replace(tzinfo=UTC).isoformat() if moments else ""
    return content
